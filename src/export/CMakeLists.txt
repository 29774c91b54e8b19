hotline_library(export USES analysis text LINKS nlohmann_json::nlohmann_json PkgConfig::libdeflate)

# The page of web/ becomes three string constants. Its modules are joined into one, with main.js
# last and without their imports and exports, so top-level names must be unique among them.
set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB modules CONFIGURE_DEPENDS ${web}/src/*.js)
list(REMOVE_ITEM modules ${web}/src/main.js)
list(APPEND modules ${web}/src/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${modules} ${web}/page.html ${web}/page.css)

set(script "")
foreach(module ${modules})
  file(READ ${module} text)
  string(APPEND script "\n${text}")
endforeach()
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
file(READ ${web}/page.html markup)
file(READ ${web}/page.css style)
file(CONFIGURE OUTPUT page_files.inc @ONLY CONTENT [[
constexpr std::string_view page_markup = R"web(@markup@)web";
constexpr std::string_view page_style = R"web(@style@)web";
constexpr std::string_view page_script = R"web(@script@)web";
]])
target_include_directories(hotline_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
