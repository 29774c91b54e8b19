hotline_library(runtime USES profile unwind)

# The library that Node preloads is built into hotline. It is loaded into programs of any origin, so
# it takes none of this build's instrumentation, and no version of any other library.
file(GLOB agent_sources CONFIGURE_DEPENDS node/agent/*.cpp)
add_library(node_agent MODULE ${agent_sources})
target_include_directories(node_agent PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(node_agent PRIVATE -O2 -g0 -fvisibility=hidden -fvisibility-inlines-hidden
                       -fno-exceptions -fno-sanitize=all -fno-stack-protector -fplt
                       -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(node_agent PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,lazy)
add_custom_command(OUTPUT node_agent.inc DEPENDS node_agent ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
                   COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:node_agent> -DOUTPUT=node_agent.inc
                           -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(hotline_runtime PRIVATE node_agent.inc)
target_include_directories(hotline_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
