hotline_library(capture USES records LINKS ${PFM_LIBRARY})
