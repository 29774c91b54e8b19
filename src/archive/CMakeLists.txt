hotline_library(archive COLD USES base LINKS PkgConfig::libzstd)
