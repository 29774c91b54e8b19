hotline_library(capture USES records)
