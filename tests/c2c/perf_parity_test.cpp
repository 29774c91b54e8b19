#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include "base/string_tools.h"
#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::c2c::perf_parity {

using testing::ContainsRegex;
using testing::HasSubstr;

// The lines of perf's tables with single spaces, and without rules, whose lengths follow the
// names'. Rows that tie may come in either order, so those of each offset are sorted.
std::vector<std::string> figures_in(std::string_view output) {
  output.remove_prefix(std::min(output.find("Trace Event Information"), output.size()));
  std::vector<std::string> lines;
  size_t first_offset_row = 0;
  while (!output.empty()) {
    const std::vector<std::string_view> words = split(take_line(output), ' ');
    if (words.empty() || words.back().find_first_not_of("#=-.") == std::string::npos) continue;
    lines.push_back(fmt::format("{}", fmt::join(words, " ")));
    if (words.front().ends_with('%')) {
      std::sort(lines.begin() + first_offset_row, lines.end());
    } else {
      first_offset_row = lines.size();
    }
  }
  return lines;
}

// Every kind of sample, on a global, on the heap, in memory that two processes share at different
// addresses, and at one private address of both.
std::string write_varied_recording(const std::string& path) {
  constexpr u64 peer = u64{PERF_MEM_SNOOPX_PEER} << PERF_MEM_SNOOPX_SHIFT;
  const std::vector<u64> sources{
      local_hitm,
      local_hitm | PERF_MEM_S(LOCK, LOCKED),
      remote_hitm,
      load_from(PERF_MEM_LVL_L3, PERF_MEM_SNOOP_HITM) | u64{PERF_MEM_BLK_DATA}
                                                            << PERF_MEM_BLK_SHIFT,
      load_from(0, PERF_MEM_SNOOP_HITM) | u64{1} << PERF_MEM_REMOTE_SHIFT,
      load_from(PERF_MEM_LVL_L2) | peer,
      load_from(PERF_MEM_LVL_L3) | peer,
      load_from(PERF_MEM_LVL_REM_CCE1) | peer,
      load_from(PERF_MEM_LVL_REM_CCE2, PERF_MEM_SNOOP_HIT),
      load_from(PERF_MEM_LVL_L1) | u64{PERF_MEM_BLK_ADDR} << PERF_MEM_BLK_SHIFT,
      load_from(PERF_MEM_LVL_LFB),
      load_from(PERF_MEM_LVL_UNC),
      load_from(PERF_MEM_LVL_IO),
      load_from(PERF_MEM_LVL_LOC_RAM, PERF_MEM_SNOOP_HIT),
      load_from(PERF_MEM_LVL_REM_RAM1),
      data_source(PERF_MEM_OP_LOAD, PERF_MEM_LVL_MISS | PERF_MEM_LVL_L3),
      store_hit,
      data_source(PERF_MEM_OP_STORE, PERF_MEM_LVL_MISS | PERF_MEM_LVL_L1),
      data_source(PERF_MEM_OP_STORE, PERF_MEM_LVL_NA),
  };
  const std::string program =
      build_program("access_patterns.c", {.flags = {"-O2", "-g", "-no-pie"}});
  RecordingBuilder recording = memory_recording(PERF_SAMPLE_PHYS_ADDR);
  recording.run.memory_ranges = {{0, 1 << 30, 0}, {1 << 30, u64{1} << 31, 1}};
  recording.add_thread(200, 200, "other");
  const MappedBinary binary = recording.map_binary(100, program);
  recording.map_binary(200, program);
  for (const i32 pid : {100, 200}) {
    records::MmapRecord data{.pid = pid,
                             .tid = pid,
                             .start = ProcessAddress(0x5000'0000),
                             .size = 4096,
                             .protection = PROT_READ | PROT_WRITE,
                             .flags = MAP_PRIVATE,
                             .path = "//anon"};
    recording.encoder().mmap(data, recording.next_id(pid, pid));
    data.start = ProcessAddress(0x6000'0000 + pid * 0x10000);
    data.device_minor = data.inode = 7;
    data.flags = MAP_SHARED;
    data.path = "/dev/shm/board";
    recording.encoder().mmap(data, recording.next_id(pid, pid));
  }

  std::mt19937 random(1);
  const auto add = [&](i32 pid, u64 line, u64 physical, int count) {
    while (count-- > 0) {
      records::SampleRecord sample;
      const u64 side = random() % 2;
      sample.pid = pid;
      sample.tid = pid == 100 ? pid + random() % 4 : pid;
      sample.cpu = random() % 8;
      sample.mode = records::CpuMode::user;
      sample.data_source = sources[random() % sources.size()];
      const bool stores = (sample.data_source & PERF_MEM_OP_STORE) != 0;
      sample.ip = ProcessAddress(binary.address_of(
          fmt::format("{}_{}", stores ? "store" : "load", side == 0 ? "left" : "right")));
      sample.data_address = ProcessAddress(line == 0 ? 0 : line + 8 * side);
      sample.physical_address = physical + 8 * side;
      sample.weight_bits = 30 + random() % 300;
      recording.add_record(sample);
    }
  };
  add(100, binary.address_of("pair"), 0x1000, 3000);
  add(100, 0x6064'0040, 0x4000'2040, 800);
  add(200, 0x60c8'0040, 0x4000'2040, 800);
  add(100, 0x5000'0080, 0x3080, 800);
  add(200, 0x5000'0080, 0x4000'4080, 300);
  add(100, 0, 0, 20);
  recording.add({.ip = binary.address_of("main"),
                 .data_address = 0x5000'0000,
                 .data_source = PERF_MEM_OP_NA});
  return recording.write(path);
}

void expect_the_same_tables(const std::string& perf, const std::vector<Arguments>& option_sets) {
  const TempDir folder;
  const std::string recording = write_varied_recording(folder / "perf.data");
  for (const Arguments& options : option_sets) {
    const Arguments arguments = Arguments{"c2c", "report", "--stdio", "-i", recording} + options;
    const std::vector<std::string> theirs = figures_in(output_of(Arguments{perf} + arguments));
    const std::vector<std::string> ours =
        figures_in(output_of(Arguments{hotline_program()} + arguments));
    ASSERT_GT(theirs.size(), 50);
    EXPECT_EQ(fmt::format("{}", fmt::join(ours, "\n")), fmt::format("{}", fmt::join(theirs, "\n")))
        << fmt::format("with {}", fmt::join(options, " "));
  }
}

TEST(C2cPerfParity, TablesEqualTheInstalledPerfs) {
  NEEDS(program("perf"));
  expect_the_same_tables("perf", {{},
                                  {"--stats"},
                                  {"-d", "rmt", "-c", "pid,tid,iaddr", "-N", "--no-source"},
                                  {"-d", "lcl", "-c", "dso", "-NN"},
                                  {"-d", "peer", "-c", "tid", "-N", "--full-symbols"}});
}

TEST(SlowC2cPerfParity, TablesEqualTheNewerPerfs) {
  expect_the_same_tables(newer_perf(), {{}, {"--double-cl", "-c", "pid", "-d", "peer"}});
}

TEST(C2cPerfParity, ARealRecordingHasPerfsFigures) {
  NEEDS(shared_recordings());
  const std::string recording = shared_recording("mem-c2c-make-cometlake-6.15.data");
  const std::string tables =
      output_of({hotline_program(), "c2c", "report", "-f", "--stdio", "-i", recording});
  EXPECT_THAT(figures_in(tables),
              testing::IsSupersetOf(
                  {"Total records : 21953", "Load Operations : 9863", "Store Operations : 12090",
                   "Load Local HITM : 20", "Total Shared Cache Lines : 5",
                   "0 0xffff8ce9afe0a740 0 1 70.00% 14 14 0 25 24 1 1 0 0 0 9 0 1 14 0 0 0 0",
                   "1 0x55673e9faa40 0 5 15.00% 3 3 0 5 4 1 1 0 0 0 0 0 1 3 0 0 0 0"}));
  EXPECT_THAT(tables, ContainsRegex("100.00% .* 0x0 +0 +1 +0xffffffff8213cb74 +0 +115 +0 +14 +6 "));

  const nlohmann::json lines = report_on(recording)["lines"];
  EXPECT_EQ(lines[0]["verdict"], "true");
  EXPECT_EQ(lines[4]["verdict"], "unknown");
  EXPECT_THAT(output_of({hotline_program(), "c2c", "report", "-f", "-i",
                         shared_recording("mem-ldlat-weightstruct-skx-5.17.data")}),
              HasSubstr("Too little evidence to judge contention in 14 hardware samples"));
}

}  // namespace hotline::test::c2c::perf_parity
