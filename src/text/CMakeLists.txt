hotline_library(text USES analysis LINKS nlohmann_json::nlohmann_json)
