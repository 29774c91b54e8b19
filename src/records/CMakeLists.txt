hotline_library(records USES base)
