file(GLOB target_sources CONFIGURE_DEPENDS targets/*.cpp)

if(TARGET test_support)
  add_compile_options(-O0)

  # The ordinary tests pass the seeds and the kept cases through the same targets.
  add_library(hotline_fuzz STATIC ${target_sources})
  target_include_directories(hotline_fuzz PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(hotline_fuzz PUBLIC hotline_capture hotline_perfdata hotline_ingest hotline_text)

  add_executable(hotline_seeds seeds.cpp)
  target_link_libraries(hotline_seeds PRIVATE test_profiles)

  add_executable(fuzz_tests kept_inputs_test.cpp)
  target_link_libraries(fuzz_tests PRIVATE hotline_fuzz test_support)
  add_dependencies(fuzz_tests hotline_seeds)
  discover_tests(fuzz_tests "*" TIMEOUT 300)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(hotline_fuzzer EXCLUDE_FROM_ALL fuzzer.cpp ${target_sources})
  target_include_directories(hotline_fuzzer PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(hotline_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(hotline_fuzzer PRIVATE hotline_perfdata hotline_ingest fuzzed_capture fuzzed_text)

  # The targets reach little of these two folders, and building the rest would double the time.
  function(fuzzed_part name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    add_library(fuzzed_${name} OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(fuzzed_${name} PRIVATE hotline_base)
  endfunction()
  fuzzed_part(capture capture/events/*.cpp capture/opening/perf_event.cpp
              capture/system/elf_build_id.cpp capture/system/process_snapshot.cpp
              capture/system/program_arguments.cpp capture/system/system_files.cpp)
  fuzzed_part(text text/script/*.cpp text/tracepoint/*.cpp text/missing_names_text.cpp
              analysis/attribution/own_code.cpp analysis/calls/frame_names.cpp analysis/names/*.cpp)
endif()
