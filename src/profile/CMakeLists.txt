hotline_library(profile USES process)
