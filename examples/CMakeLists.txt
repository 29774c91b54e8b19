# Programs to try hotline on. They are built as a user's would be, whatever the preset.
set(CMAKE_CXX_FLAGS "-O2 -g")
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  add_dependencies(examples ${name})
endforeach()
