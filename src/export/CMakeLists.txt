hotline_library(export USES analysis text LINKS nlohmann_json::nlohmann_json PkgConfig::libdeflate)

# The page of web/ becomes three string constants. Its modules are joined into one, with main.js
# last and without their imports and exports, so top-level names must be unique among them.
set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB modules CONFIGURE_DEPENDS ${web}/src/*.js)
list(REMOVE_ITEM modules ${web}/src/main.js)
list(APPEND modules ${web}/src/main.js)
# In the order of the cascade: a later sheet overrides an earlier one.
set(sheets theme page flame timeline rows function cache_lines small_screens)
list(TRANSFORM sheets REPLACE ".+" "${web}/styles/\\0.css")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${modules} ${sheets} ${web}/page.html)

function(join_files result)
  set(joined "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND joined "\n${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

join_files(script ${modules})
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
file(READ ${web}/page.html markup)
join_files(style ${sheets})
file(CONFIGURE OUTPUT page_files.inc @ONLY CONTENT [[
constexpr std::string_view page_markup = R"web(@markup@)web";
constexpr std::string_view page_style = R"web(@style@)web";
constexpr std::string_view page_script = R"web(@script@)web";
]])
target_include_directories(hotline_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
