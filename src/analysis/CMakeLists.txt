hotline_library(analysis USES profile sharing isa LINKS PkgConfig::libmd)
