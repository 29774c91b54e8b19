#include "c2c/memory_recording.h"

namespace hotline::test::c2c {

RecordingBuilder memory_recording(u64 more_fields) {
  RecordingBuilder recording;
  recording.run.numa_nodes = {{0, 1000, 500, "0-3"}, {1, 1000, 500, "4-7"}};
  recording.add_event("cpu/mem-loads,ldlat=30/P",
                      PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT | more_fields);
  for (i32 tid = 100; tid < 104; ++tid) recording.add_thread(100, tid, "worker");
  return recording;
}

std::string write_pair_recording(const std::string& path, const std::string& program) {
  RecordingBuilder recording = memory_recording(PERF_SAMPLE_CALLCHAIN);
  const MappedBinary binary = recording.map_binary(100, program);
  const auto add = [&](i32 thread, const std::string& side, u64 address, int count) {
    for (const bool stores : {false, true}) {
      recording.add({.tid = 101 + thread,
                     .ip = binary.address_of((stores ? "store_" : "load_") + side),
                     .callers = {binary.address_of("main") + 2},
                     .cpu = thread,
                     .data_address = address,
                     .data_source = stores ? store_hit : local_hitm,
                     .weight = 100,
                     .count = count});
    }
  };
  add(0, "left", binary.address_of("pair"), 30);
  add(1, "right", binary.address_of("pair") + 8, 30);
  for (const i32 thread : {0, 1}) add(thread, "right", 0x5000'0018, 10);
  return recording.write(path);
}

nlohmann::json report_on(const std::string& recording, const Arguments& arguments) {
  return nlohmann::json::parse(output_of(
      Arguments{hotline_program(), "c2c", "report", "-f", "-i", recording, "--format", "json"} +
      arguments));
}

}  // namespace hotline::test::c2c
