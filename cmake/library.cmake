# hotline_library(NAME [COLD] [USES folder...] [LINKS library...])
#
# Builds the sources under the current folder as hotline_NAME. USES names the folders that it
# depends on; LINKS, the third-party libraries. A COLD folder does nothing for each sample, so it
# is optimised only lightly, which compiles a third sooner.
function(hotline_library name)
  cmake_parse_arguments(arg "COLD" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|node/agent/[a-z_]+)\\.cpp$")
  list(TRANSFORM arg_USES PREPEND hotline_)
  if(NOT sources)
    add_library(hotline_${name} INTERFACE)
    target_link_libraries(hotline_${name} INTERFACE ${arg_USES} ${arg_LINKS})
    return()
  endif()
  add_library(hotline_${name} STATIC ${sources})
  target_include_directories(hotline_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hotline_${name} PUBLIC ${arg_USES} ${arg_LINKS})
  if(arg_COLD)
    target_compile_options(hotline_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()
