#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "perfdata/reading.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::perfdata::writer_test {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Writing : public testing::TestWithParam<int> {
 protected:
  Writing() : source_(read_all(small_recording(samples).write(folder_ / "source"))) {}

  static constexpr size_t samples = 3000;  // More than one compressed piece.
  static WriterOptions options() { return {.compression_level = GetParam()}; }

  void write_records(Writer& writer) const {
    for (const ByteBuffer& record : source_.records) writer.write(record);
    writer.end_round();
  }

  // Both programs name the event, the thread and the file of so many samples.
  static void expect_both_to_read(const std::string& path, size_t expected) {
    for (const std::string& program : {std::string("perf"), test::hotline_program()}) {
      const std::string text =
          test::output_of({program, "script", "-i", path, "-F", "comm,event,ip,dso"});
      const std::vector<std::string_view> lines = split(text, '\n');
      ASSERT_EQ(lines.size(), expected) << program;
      EXPECT_EQ(lines.front(), "worker cycles:my-name:            400000 (/opt/app)") << program;
    }
  }

  test::TempDir folder_;
  Contents source_;
  std::string path_ = folder_ / "perf.data";
};

INSTANTIATE_TEST_SUITE_P(Level, Writing, testing::Values(0, 3));

TEST_P(Writing, PerfReadsAFile) {
  NEEDS(program("perf"));
  expect_both_to_read(small_recording(samples).write(path_, options()), samples);
}

TEST_P(Writing, PerfReadsAPipe) {
  NEEDS(program("perf"));
  const auto write = [](const std::string& path) {
    small_recording(samples).write(path, options());
  };
  expect_both_to_read(folder_.write("pipe", through_pipe(write)), samples);
}

TEST_P(Writing, AFileIsWholeAfterEachRound) {
  NEEDS(program("perf"));
  Writer writer(path_, source_.run, options());
  write_records(writer);
  writer.write(source_.records.back());  // Never flushed, as when the recorder is killed.

  const Contents read = read_all(path_);
  EXPECT_EQ(read.records, source_.records);
  EXPECT_EQ(read.run.machine, source_.run.machine);
  EXPECT_EQ(read.run.os_release, source_.run.os_release);
  EXPECT_THAT(read.notices, HasSubstr("was not finished by its recorder"));
  expect_both_to_read(path_, samples);
}

TEST_P(Writing, AFullDiskIsReportedAndLosesNoEarlierRound) {
  Writer writer(path_, source_.run, options());
  write_records(writer);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{writer.bytes_written() + 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    write_records(writer);
  } catch (const Error& error) {
    message = error.message();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(message, HasSubstr("what was written before is readable"));
  EXPECT_THROW(writer.finish(), Error);
  EXPECT_EQ(read_all(path_).records, source_.records);
}

TEST(Writer, KeepsThePreviousFileAndMakesTheNewOnePrivate) {
  const test::TempDir folder;
  small_recording(1).write(folder.write("perf.data", "precious"));
  EXPECT_EQ(folder.read("perf.data.old"), "precious");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder / "perf.data").permissions(),
            perms::owner_read | perms::owner_write);

  small_recording(1).write(folder.write("perf.data", ""));
  EXPECT_EQ(folder.read("perf.data.old"), "precious");
}

TEST(Writer, RefusesALinkOrAFolderAndABadLevelBeforeTouchingAnything) {
  const test::TempDir folder;
  std::filesystem::create_symlink(folder.write("target", "precious"), folder / "link");
  EXPECT_THAT([&] { small_recording(1).write(folder / "link"); },
              ThrowsMessage<Error>(HasSubstr("symbolic link")));
  EXPECT_THAT([&] { small_recording(1).write(folder.path()); },
              ThrowsMessage<Error>(HasSubstr("a folder")));
  EXPECT_THAT([&] { small_recording(1).write(folder / "target", {.compression_level = 99}); },
              ThrowsMessage<Error>(HasSubstr("no compression level 99")));
  EXPECT_EQ(folder.read("target"), "precious");
}

TEST(Writer, PerfReadsTheWholeDescription) {
  NEEDS(program("perf"));
  const test::TempDir folder;
  test::RecordingBuilder recording;
  recording.add_event("cycles");
  recording.add_event("instructions");
  records::RunDescription& run = recording.run;
  for (records::Event& event : run.events) event.group_leader = 0;
  run.command_line = {"hotline", "record", "a b"};
  run.pmus = {{4, "cpu"}};
  run.numa_nodes = {{0, 100, 50, "0-3"}, {1, 200, 60, "4-7"}};
  run.memory_ranges = {{0, 2 << 27, 0}, {3 << 27, u64{80} << 27, 1}};
  run.clock_reference = {CLOCK_MONOTONIC, 1'700'000'000'000'000'000, 5'000'000'000};
  run.build_ids = {{"/opt/app", BuildId(bytes_of("12345678"))}};
  recording.add({.ip = 1, .time = 2'000'000'000});
  recording.add({.ip = 1, .time = 3'500'000'000});
  const std::string path = recording.write(folder / "perf.data");

  const std::string by_perf =
      test::output_of({"perf", "report", "--header-only", "-I", "-i", path});
  const std::string by_hotline = test::run_hotline({"report", "--header-only", "-i", path}).out;
  for (const std::string_view line : split(by_hotline, '\n')) {
    EXPECT_THAT(by_perf, HasSubstr(std::string(line)));
  }
  EXPECT_THAT(by_hotline, HasSubstr("# group: {cycles,instructions}"));
  EXPECT_THAT(by_hotline, HasSubstr("# sample duration :   1500.000 ms"));
  EXPECT_THAT(by_perf, testing::ContainsRegex(" 1 .*: 3-79"));
  EXPECT_EQ(read_all(path).run.memory_ranges, run.memory_ranges);
  EXPECT_THAT(test::output_of({"perf", "buildid-list", "-i", path}),
              testing::ContainsRegex("3132333435363738 +/opt/app"));
}

// Written by the first release, and never to be written again: such files must open for ever.
TEST(Writer, FilesOfFormatVersion1StillOpenWhole) {
  for (const std::string name : {"finished", "compressed", "unfinished", "pipe"}) {
    SCOPED_TRACE(name);
    const std::string path = test::source_path("tests/perfdata/fixtures/v1-" + name + ".data");
    const Contents read = read_all(path);
    EXPECT_EQ(read.samples(), 20);
    EXPECT_EQ(read.run.machine, "x86_64");
    EXPECT_EQ(read.run.build_ids.at(0).id.hex(), "3132333435363738");
    EXPECT_EQ(read.notices.empty(), name != "unfinished");
    EXPECT_THAT(test::run_hotline({"script", "-f", "-i", path}).out,
                testing::EndsWith("worker   100 [000]     1.000022:       1000 cpu-clock: \n"
                                  "\t            1013 [unknown] (/opt/app)\n"
                                  "\t            2000 [unknown] (/opt/app)\n\n"));
  }
}

}  // namespace hotline::perfdata::writer_test
