# Optimising the tests would only lengthen the build.
add_compile_options(-O0)
# g++ 13 and 14 take a reference that a function returns for one into its temporary arguments.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-dangling-reference)
endif()

# The shared tools, by how much of the product they need.
function(support_library name)
  cmake_parse_arguments(arg "" "" "FILES;LINKS" ${ARGN})
  list(TRANSFORM arg_FILES REPLACE ".+" "support/\\0.cpp")
  add_library(${name} STATIC ${arg_FILES})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_LINKS})
endfunction()
support_library(test_support FILES guest made_up_jvm objdump paths programs requirements sample_counts
                subprocess terminal
                LINKS hotline_base GTest::gmock_main rapidcheck nlohmann_json::nlohmann_json)
support_library(test_recordings FILES recording_builder LINKS test_support hotline_perfdata)
support_library(test_profiles FILES known_profile stacks LINKS test_recordings hotline_session)
support_library(test_screens FILES screen LINKS test_support hotline_tui)
set_property(SOURCE support/paths.cpp PROPERTY COMPILE_DEFINITIONS
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_property(SOURCE support/paths.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# A test program links the layers that its sources include, and waits for hotline itself only if it
# runs it. So editing a layer rebuilds little but that layer's tests.
function(link_what_is_used program)
  set(text "")
  foreach(source ${ARGN})
    file(READ ${source} more)
    string(APPEND text "${more}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  string(REGEX REPLACE "support/(known_profile|stacks|frames_fixture)\\.h" "test_profiles/" text "${text}")
  string(REPLACE "support/recording_builder.h" "test_recordings/" text "${text}")
  string(REPLACE "support/screen.h" "test_screens/" text "${text}")
  string(REGEX MATCHALL "#include \"[a-z_]+/" folders "${text}")
  list(TRANSFORM folders REPLACE "#include \"(.*)/" "\\1")
  list(REMOVE_DUPLICATES folders)
  target_link_libraries(${program} PRIVATE test_support)
  foreach(folder ${folders})
    target_link_libraries(${program} PRIVATE $<TARGET_NAME_IF_EXISTS:hotline_${folder}>
                                             $<$<BOOL:$<FILTER:${folder},INCLUDE,^test_>>:${folder}>)
  endforeach()
  if(text MATCHES "hotline_program|run_hotline|build_path|support/(guest|sample_counts|work_folder)")
    add_dependencies(${program} hotline examples)
  endif()
endfunction()

# Property tests get a fixed seed, so that a failure repeats.
function(discover_tests program filter)
  include(GoogleTest)  # Here, since it sets a variable that a caller in another folder would lack.
  gtest_discover_tests(${program} TEST_FILTER ${filter} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 ${ARGN})
endfunction()

# These read foreign bytes or test one layer, and are quick enough for CI to run under sanitizers.
set(core_folders analysis archive base binary capture fuzz ingest isa merge perfdata process profile records
                 report safety session sharing text tracepoint tui unwind)
add_custom_target(core_tests)

# Each folder with *_test.cpp files is one program, FOLDER_tests. A suite's name says how it runs:
# one that starts with Slow is left to `scripts/test --full`, and one that starts with Slow or Solo
# has the machine to itself.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT tests)
    continue()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  set(program ${folder}_tests)
  add_executable(${program} ${sources})
  link_what_is_used(${program} ${sources})
  set(label "")
  if(folder IN_LIST core_folders)
    set(label LABELS core)
    add_dependencies(core_tests ${program})
  endif()
  discover_tests(${program} "-Slow*:Solo*" TIMEOUT 300 ${label})
  discover_tests(${program} "Solo*" TIMEOUT 300 RUN_SERIAL ON)
  discover_tests(${program} "Slow*" TIMEOUT 1800 RUN_SERIAL ON LABELS slow)
endforeach()
