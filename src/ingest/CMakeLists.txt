hotline_library(ingest USES profile unwind LINKS PkgConfig::libxxhash)
