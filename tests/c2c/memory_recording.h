#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test::c2c {

constexpr u64 data_source(u64 operation, u64 level, u64 snoop = PERF_MEM_SNOOP_NONE) {
  return operation | level << PERF_MEM_LVL_SHIFT | snoop << PERF_MEM_SNOOP_SHIFT;
}
constexpr u64 load_from(u64 level, u64 snoop = PERF_MEM_SNOOP_NONE) {
  return data_source(PERF_MEM_OP_LOAD, PERF_MEM_LVL_HIT | level, snoop);
}
constexpr u64 local_hitm = load_from(PERF_MEM_LVL_L3, PERF_MEM_SNOOP_HITM);
constexpr u64 remote_hitm = load_from(PERF_MEM_LVL_REM_CCE1, PERF_MEM_SNOOP_HITM);
constexpr u64 store_hit = data_source(PERF_MEM_OP_STORE, PERF_MEM_LVL_HIT | PERF_MEM_LVL_L1);

// A hardware recording from eight CPUs on two nodes, with threads 100 to 103 of process 100.
RecordingBuilder memory_recording(u64 more_fields = 0);

// access_patterns.c's `pair`, falsely shared 3 to 1 over a line on the heap that is truly shared.
// Every sample has main() as its caller.
std::string write_pair_recording(const std::string& path, const std::string& program);

// `hotline c2c report --format json`. Throws unless it succeeds.
nlohmann::json report_on(const std::string& recording, const Arguments& arguments = {});

}  // namespace hotline::test::c2c
