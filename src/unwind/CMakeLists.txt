hotline_library(unwind USES process isa)
