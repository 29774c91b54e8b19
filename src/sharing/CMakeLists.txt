hotline_library(sharing USES profile isa)
