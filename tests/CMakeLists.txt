find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Optimising the tests would only lengthen the build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hotline_commands GTest::gmock_main rapidcheck)
set_property(SOURCE support/paths.cpp PROPERTY COMPILE_DEFINITIONS
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_property(SOURCE support/paths.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# Property tests get a fixed seed, so that a failure repeats.
function(discover_tests program filter)
  include(GoogleTest)  # Here, since it sets a variable that a caller in another folder would lack.
  gtest_discover_tests(${program} TEST_FILTER ${filter} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 ${ARGN})
endfunction()

# Each folder with *_test.cpp files is one program, FOLDER_tests. A suite's name says how it runs:
# one that starts with Slow is left to `scripts/test --full`, and one that starts with Slow or Solo
# has the machine to itself.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT tests)
    continue()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(program ${folder}_tests)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE test_support)
  add_dependencies(${program} hotline examples)
  discover_tests(${program} "-Slow*:Solo*" TIMEOUT 300)
  discover_tests(${program} "Solo*" TIMEOUT 300 RUN_SERIAL ON)
  discover_tests(${program} "Slow*" TIMEOUT 1800 RUN_SERIAL ON LABELS slow)
endforeach()
