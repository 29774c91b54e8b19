hotline_library(ingest USES profile unwind runtime LINKS PkgConfig::libxxhash)
