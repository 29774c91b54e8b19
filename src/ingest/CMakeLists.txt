hotline_library(ingest USES profile unwind)
