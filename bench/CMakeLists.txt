# `top` on a made-up machine of 256 CPUs, for bench/cases/large_machine.py and for the tests.
file(GLOB sources CONFIGURE_DEPENDS large_machine/*.cpp)
add_executable(large_machine ${sources})
target_include_directories(large_machine PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(large_machine PRIVATE hotline_commands)

set(object ${PROJECT_BINARY_DIR}/large_machine_object.so)
add_custom_command(OUTPUT ${object} DEPENDS large_machine/object.s
  COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib ${CMAKE_CURRENT_SOURCE_DIR}/large_machine/object.s -o ${object})
add_custom_target(large_machine_object DEPENDS ${object})
add_dependencies(large_machine large_machine_object)

# The sinks of an always-on `record` through made-up days, for bench/cases/always_on.py and the tests.
add_executable(simulated_week simulated_week.cpp)
target_link_libraries(simulated_week PRIVATE hotline_commands)
add_dependencies(simulated_week large_machine_object)
