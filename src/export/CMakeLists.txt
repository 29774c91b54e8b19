hotline_library(export USES analysis text LINKS nlohmann_json::nlohmann_json PkgConfig::libdeflate)
