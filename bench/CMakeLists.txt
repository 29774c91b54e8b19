# `top` on a made-up machine of 256 CPUs, for bench/cases/large_machine.py and for the tests.
file(GLOB sources CONFIGURE_DEPENDS large_machine/*.cpp)
add_executable(large_machine ${sources})
target_include_directories(large_machine PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(large_machine PRIVATE hotline_commands)

set(object ${PROJECT_BINARY_DIR}/large_machine_object.so)
add_custom_command(OUTPUT ${object} DEPENDS large_machine/object.s
  COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib ${CMAKE_CURRENT_SOURCE_DIR}/large_machine/object.s -o ${object})
target_sources(large_machine PRIVATE ${object})
