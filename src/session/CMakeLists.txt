hotline_library(session USES capture perfdata ingest analysis)
