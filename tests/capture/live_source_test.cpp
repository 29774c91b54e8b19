#include "capture/live_source.h"

#include <csignal>
#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include "base/architecture.h"
#include "base/string_tools.h"
#include "capture/registers.h"
#include "capture/system/process_snapshot.h"
#include "capture/system/system_files.h"
#include "capture/watchpoints.h"
#include "records/decoder.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::capture::live_source_test {
namespace {

using records::RecordType;
using testing::_;
using testing::Each;
using testing::ElementsAre;
using testing::Pair;

constexpr CommandStreams silent{CommandStreams::nowhere, CommandStreams::nowhere,
                                CommandStreams::nowhere};

std::string faults_program() { return test::build_program("capture/faults.c"); }

Request each_fault_of(Target target) {
  return {.target = std::move(target),
          .streams = silent,
          .events = {"page-faults:u"},
          .period = 1,
          .fields = {.data_address = true},
          .ring_bytes = 2 << 20};
}

struct Seen {
  std::map<i32, u64> planted_faults;  // By thread.
  std::map<std::string, std::string> build_ids;
  u64 samples = 0;
  u64 lost = 0;
};

Seen read_to_the_end(LiveSource& source) {
  const records::Decoder decoder(source.description().events);
  records::SampleRecord sample;
  Seen seen;
  while (const std::optional<records::Batch> batch = source.next_batch()) {
    for (const records::Record record : *batch) {
      if (record.type() == RecordType::sample) {
        decoder.decode_sample(record, sample);
        ++seen.samples;
        const bool planted = (sample.data_address.value & 0xfff) == 0x7a8;
        if (planted) ++seen.planted_faults[sample.tid];
      } else if (record.type() == RecordType::mmap2) {
        const records::MmapRecord mapping = records::decode_mmap(record);
        if ((mapping.protection & PROT_EXEC) == 0) continue;
        seen.build_ids[std::string(mapping.path)] = mapping.build_id.hex();
      } else if (record.type() == RecordType::lost) {
        seen.lost += records::decode_lost(record).count;
      }
    }
  }
  return seen;
}

// `faults MODE COUNT`, waiting to be sampled.
class Attached {
 public:
  Attached(const std::string& mode, int count)
      : process_({faults_program(), mode, std::to_string(count)}) {
    EXPECT_TRUE(test::eventually([&] { return process_.out().starts_with("ready"); }));
  }

  i32 pid() const { return process_.pid(); }
  std::string output() { return process_.wait().out; }

  Seen sample(const Target& target) {
    Notices notices;
    LiveSource source(each_fault_of(target), notices);
    process_.signal(SIGUSR1);
    return read_to_the_end(source);
  }

 private:
  test::Subprocess process_;
};

Seen sample_command(const Target& target) {
  Notices notices;
  LiveSource source(each_fault_of(target), notices);
  return read_to_the_end(source);
}

// A stray fault may land on the planted offset too, though hardly twice.
auto about(u64 count) { return testing::AllOf(testing::Ge(count), testing::Le(count + 1)); }

TEST(LiveSource, FollowsACommandsChildrenUnlessToldNotTo) {
  NEEDS(sampling());
  const std::vector<std::string> command{faults_program(), "fork", "100"};
  EXPECT_THAT(sample_command({.command = command}).planted_faults,
              testing::Contains(Pair(_, about(100))));
  EXPECT_THAT(sample_command({.command = command, .inherit = false}).planted_faults,
              Each(Pair(_, about(0))));
}

TEST(LiveSource, FollowsAThreadBornAfterAttachingAndEndsWithTheProcess) {
  NEEDS(sampling());
  Attached target("two", 100);
  const Seen seen = target.sample({.pids = {target.pid()}});
  EXPECT_THAT(seen.planted_faults, ElementsAre(Pair(_, about(100)), Pair(_, about(100))));

  const std::string notes = test::output_of({"readelf", "-n", faults_program()});
  EXPECT_EQ(seen.build_ids.at(faults_program()), field_of(notes, "Build ID"));
}

TEST(LiveSource, SamplesOnlyTheThreadAskedFor) {
  NEEDS(sampling());
  Attached target("pair", 100);
  const i32 tid = threads_of(target.pid()).back();
  EXPECT_THAT(target.sample({.tids = {tid}}).planted_faults, ElementsAre(Pair(tid, about(100))));
}

TEST(LiveSource, AttachesToAProcessWhoseMainThreadHasExited) {
  NEEDS(sampling());
  Attached target("orphan", 100);
  ASSERT_TRUE(test::eventually(
      [&] { return read_value(fmt::format("/proc/{}/maps", target.pid())).empty(); }));
  const Seen seen = target.sample({.pids = {target.pid()}});
  EXPECT_THAT(seen.planted_faults, ElementsAre(Pair(_, about(100))));
  EXPECT_TRUE(seen.build_ids.contains(faults_program()));
}

TEST(LiveSource, CountsThreadsBornWhileAttachingOnce) {
  NEEDS(sampling());
  Attached target("spawn", 4);
  const Seen seen = target.sample({.pids = {target.pid()}});
  ASSERT_EQ(seen.lost, 0);
  EXPECT_THAT(seen.planted_faults, Each(Pair(_, about(4))));
  EXPECT_EQ(fmt::format("ready\n{}\n", seen.planted_faults.size()), target.output());
}

TEST(LiveSource, CountsEveryRecordThatTinyRingsLose) {
  NEEDS(sampling());
  Request request = each_fault_of({.command = {faults_program(), "now", "30000"}});
  request.ring_bytes = 1;
  request.fields.user_registers = general_registers();
  request.call_graph = {CallGraphMode::dwarf, 2048};
  Notices notices;
  LiveSource source(request, notices);
  const Seen seen = read_to_the_end(source);
  EXPECT_GT(seen.lost, 0);
  // Starting the program takes some faults and mappings of its own.
  EXPECT_NEAR(seen.samples + seen.lost, 30100, 100);
}

TEST(LiveSource, GivesTheCommandsStatus) {
  NEEDS(sampling());
  for (const auto& [script, status] : {std::pair("exit 7", 7), std::pair("kill -HUP $$", 129)}) {
    Notices notices;
    LiveSource source({.target = {.command = {"sh", "-c", script}}, .streams = silent}, notices);
    read_to_the_end(source);
    EXPECT_EQ(source.command_status(), status);
  }
}

TEST(LiveSource, NeverRunsACommandThatWasNotStartedAndEndsOneThatWas) {
  NEEDS(sampling());
  const test::TempDir folder;
  const std::string script =
      fmt::format("sleep 60 & echo $! >{0}.new; mv {0}.new {0}; wait", folder / "pid");
  const Request request{.target = {.command = {"sh", "-c", script}}, .streams = silent};
  Notices notices;
  std::make_unique<LiveSource>(request, notices).reset();
  EXPECT_FALSE(std::filesystem::exists(folder / "pid"));

  LiveSource source(request, notices);
  source.start();
  ASSERT_TRUE(test::eventually([&] { return std::filesystem::exists(folder / "pid"); }));
  source.stop();
  read_to_the_end(source);
  source.end_command({});
  EXPECT_EQ(source.command_status(), std::nullopt);
  const std::string grandchild = fmt::format("/proc/{}/cmdline", trim(folder.read("pid")));
  EXPECT_TRUE(test::eventually([&] { return read_value(grandchild).empty(); }));
}

TEST(LiveSource, WatchpointsFindWritesInBoundedBursts) {
  NEEDS(sampling());
  const test::Subprocess writer({test::build_program("capture/line_writer.c")});
  ASSERT_TRUE(test::eventually([&] { return writer.out().ends_with('\n'); }));
  const ProcessAddress line(parse_hex(trim(writer.out())).value());
  Notices notices;
  LiveSource source({.target = {.pids = {writer.pid()}},
                     .events = {"cpu-clock"},
                     .call_graph = {CallGraphMode::dwarf},
                     .watchpoints = true},
                    notices);
  if (source.watchpoints() == nullptr)
    GTEST_SKIP() << "skipped because " << notices.list().back().text;
  const auto start = std::chrono::steady_clock::now();
  source.watchpoints()->watch({{line, threads_of(writer.pid())}});

  const records::Decoder decoder(source.description().events);
  records::SampleRecord sample;
  std::map<std::pair<i32, u64>, int> hits;  // By thread and offset.
  const std::pair expected(threads_of(writer.pid()).back(), u64{40});
  ASSERT_TRUE(test::eventually([&] {
    const records::Batch batch = source.next_batch().value_or(records::Batch());
    for (const records::Record record : batch) {
      if (record.type() != RecordType::sample) continue;
      decoder.decode_sample(record, sample);
      if (sample.event == 1 && !sample.user_stack.empty())
        ++hits[{sample.tid, sample.data_address - line}];
    }
    return hits[expected] >= 40;
  }));
  const auto bursts =
      (std::chrono::steady_clock::now() - start) / Watchpoints::shortest_interval + 1;
  EXPECT_THAT(hits, ElementsAre(Pair(expected, testing::Le(8 * bursts))));
}

TEST(LiveSource, WatchpointsLeaveATracedThreadsRegistersToItsDebugger) {
  NEEDS(sampling());
  NEEDS(root());
  if (host_architecture() != Architecture::x86_64)
    GTEST_SKIP() << "skipped because it needs x86-64";
  const test::Subprocess writer({test::build_program("capture/line_writer.c")});
  ASSERT_TRUE(test::eventually([&] { return writer.out().ends_with('\n'); }));
  Notices notices;
  LiveSource source(
      {.target = {.pids = {writer.pid()}}, .events = {"cpu-clock"}, .watchpoints = true}, notices);
  if (source.watchpoints() == nullptr) GTEST_SKIP() << "skipped because there are no watchpoints";
  source.watchpoints()->watch({{ProcessAddress(*parse_hex(trim(writer.out()))), {writer.pid()}}});

  test::Subprocess debugger(
      {test::build_program("capture/register_taker.c"), std::to_string(writer.pid())});
  ASSERT_TRUE(test::eventually([&] { return debugger.out() == "attached\n"; }));
  // The notice comes with a burst that began after the debugger was there.
  for (int burst = 0; burst < 2; ++burst) {
    notices.withdraw("watchpoints");
    ASSERT_TRUE(test::eventually([&] {
      return std::ranges::any_of(notices.list(), [](const Notice& notice) {
        return notice.text.find("a debugger is attached") != std::string::npos;
      });
    }));
  }
  debugger.signal(SIGUSR1);
  EXPECT_EQ(debugger.wait().out, "attached\nrefused 0\n");
}

TEST(MapsLine, IsReadWithItsOddPaths) {
  const auto mapping =
      parse_maps_line("7f00A000-7f00b000 r-xs 00002000 fe:1a 42     /opt/my app/é.so (deleted)");
  ASSERT_TRUE(mapping);
  EXPECT_EQ(mapping->path, "/opt/my app/é.so (deleted)");
  EXPECT_EQ(mapping->size, 0x1000);
  EXPECT_EQ(mapping->offset, FileOffset(0x2000));
  EXPECT_EQ(mapping->device_minor, 0x1a);
  EXPECT_EQ(mapping->flags, MAP_SHARED);
  EXPECT_EQ(parse_maps_line("1000-2000 rwxp 00000000 00:00 0 ")->path, "//anon");
  for (const char* line : {"", "2000-1000 r-xp 0 0:0 0", "1000-2000 r 0 0:0 0", "1000-2000 r-xp"}) {
    EXPECT_FALSE(parse_maps_line(line)) << line;
  }
}

}  // namespace
}  // namespace hotline::capture::live_source_test
