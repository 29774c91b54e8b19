hotline_library(perfdata USES records LINKS PkgConfig::libzstd)
