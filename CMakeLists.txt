cmake_minimum_required(VERSION 3.25)
project(hotline VERSION 0.1.0 DESCRIPTION "A sampling profiler for Linux" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(HOTLINE_WERROR "Treat compiler warnings as errors" OFF)

# Whoever chooses neither gets a program that is fit to install.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at once")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${HOTLINE_WERROR}>:-Werror>)
# g++ 12 finds these inside std::string and std::vector, wrongly, when it optimises C++20.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-array-bounds -Wno-maybe-uninitialized)
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)

foreach(folder base records capture perfdata binary isa process unwind profile sharing ingest
               analysis text tui export commands)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(examples)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
add_subdirectory(fuzz)
