hotline_library(analysis USES profile sharing isa)
