hotline_library(process USES records binary)
