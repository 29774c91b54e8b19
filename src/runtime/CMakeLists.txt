hotline_library(runtime USES profile unwind)
