hotline_library(perfdata USES records archive LINKS PkgConfig::libzstd)
