hotline_library(push COLD USES export)
