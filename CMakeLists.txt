cmake_minimum_required(VERSION 3.25)
project(hotline VERSION 0.1.0 DESCRIPTION "A sampling profiler for Linux" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests, if GoogleTest and RapidCheck are installed" ON)
option(HOTLINE_WERROR "Treat compiler warnings as errors" OFF)

# Whoever chooses neither gets a program that is fit to install.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at once")
endif()

# Most of a file's time goes on the templates that it shares with its neighbours.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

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

foreach(folder base archive records capture perfdata isa binary process unwind profile sharing runtime
               ingest analysis session text tui export push commands)
  add_subdirectory(src/${folder})
endforeach()
if(PORTABLE_LIBRARIES)
  include(cmake/portable.cmake)
endif()
add_subdirectory(examples)
include(cmake/install.cmake)

if(BUILD_TESTING)
  add_subdirectory(bench)
  find_package(GTest QUIET)
  find_package(rapidcheck QUIET)
endif()
if(GTest_FOUND AND rapidcheck_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(fuzz)
