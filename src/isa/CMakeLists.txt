hotline_library(isa USES base LINKS ${ZYDIS_LIBRARY})
