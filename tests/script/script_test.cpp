#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/file.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::script_test {

using testing::HasSubstr;
using testing::Not;

std::string plain_recording(const TempDir& folder, int samples,
                            const std::string& comm = "worker") {
  RecordingBuilder recording;
  recording.add_thread(100, 100, comm);
  recording.map(100, 0x400000, 0x1000, "/opt/" + comm);
  recording.add({.ip = 0x400010, .count = samples});
  return recording.write(folder / "perf.data");
}

TEST(ScriptCommand, RefusesWhatItCannotDoByName) {
  const TempDir folder;
  const std::string path = plain_recording(folder, 1);
  const std::vector<std::tuple<Arguments, int, std::string>> cases{
      {{"-F", "colour"}, 2, "no field 'colour'"},
      {{"-F", "+insn"}, 2, "perf's field 'insn'"},
      {{"-F", "comm,+ip"}, 2, "cannot be mixed"},
      {{"-F", "gpu:comm"}, 2, "no kind of event 'gpu'"},
      {{"-F", "+addr"}, 1, "record with -d"},
      {{"--time", "3,2"}, 2, "ends before it starts"},
      {{"--time", "1.0000000001,"}, 2, "finer than a nanosecond"},
      {{"--time", "soon,"}, 2, "not a time"},
      {{"--time", "2.5"}, 2, "no comma"},
      {{"--time", "10%/11"}, 2, "not a slice"},
      {{"--time", "0%-101%"}, 2, "not a percentage"},
      {{"-C", "one"}, 2, "not a list of CPUs"},
      {{"--pid", "me"}, 2, "not an id"},
      {{"--xed"}, 2, "--xed"},
      {{"flamegraph"}, 2, "Python"}};
  for (const auto& [options, status, message] : cases) {
    const Outcome outcome = run_hotline(Arguments{"script", "-i", path} + options);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(ScriptCommand, NoTextFromARecordingIsPrintedRaw) {
  const TempDir folder;
  const std::string path = plain_recording(folder, 1, "a\033[2J\nb");
  const std::string text = run_hotline({"script", "--header", "-i", path}).out;
  EXPECT_THAT(text, HasSubstr("a\\x1b[2J\\x0ab   100 "));
  EXPECT_THAT(text, HasSubstr("(/opt/a\\x1b[2J\\x0ab)\n"));
}

TEST(ScriptCommand, SaysWhyNamesAreMissingOnlyIfItPrintsNames) {
  const TempDir folder;
  const Arguments script{"script", "-i", plain_recording(folder, 3)};
  EXPECT_THAT(run_hotline(script).err, HasSubstr("no names in /opt/worker: "));
  EXPECT_EQ(run_hotline(script + Arguments{"-F", "ip"}).err, "");
}

TEST(ScriptCommand, NumbersOfAnyLengthKeepTheirColumns) {
  const TempDir folder;
  RecordingBuilder recording;
  std::string expected;
  for (u64 number = 1; number != 0; number = number < ~u64{0} / 3 ? 3 * number + 1 : 0) {
    recording.add({.ip = number - 1, .period = number - 1});
    expected += fmt::format("{0:10}  {0:16x}\n", number - 1);
  }
  EXPECT_EQ(run_hotline({"script", "-i", recording.write(folder / "data"), "-F", "period,ip"}).out,
            expected);
}

TEST(ScriptCommand, AClosedPipeEndsItQuietly) {
  const TempDir folder;
  const Outcome outcome = run({"bash", "-c", "set -o pipefail; $0 script -i $1 | head -1",
                               hotline_program(), plain_recording(folder, 30'000)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("worker"));
}

TEST(ScriptCommand, AFullDiskIsAnErrorHoweverLittleIsPrinted) {
  const TempDir folder;
  for (const int samples : {1, 30'000}) {
    const Outcome outcome = run({"sh", "-c", "$0 script -i $1 >/dev/full", hotline_program(),
                                 plain_recording(folder, samples)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("No space left on device"));
  }
}

TEST(ScriptCommand, InlinedFramesOfFramePointerStacksAreOptional) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN);
  const MappedBinary binary =
      recording.map_binary(100, build_program("script_subject.c", {.flags = {"-Os", "-g"}}));
  for (u64 offset = 0; offset < 40; ++offset) {
    recording.add(
        {.ip = binary.address_of("heavy") + offset, .callers = {binary.address_of("main") + 9}});
  }
  const Arguments script{"script", "-i", recording.write(folder / "perf.data"), "-F", "ip,sym"};
  EXPECT_THAT(run_hotline(script).out, Not(HasSubstr("mix")));
  EXPECT_THAT(run_hotline(script + Arguments{"--inline"}).out, HasSubstr(" mix (inlined)\n"));
  const std::string cut = run_hotline(script + Arguments{"--max-stack", "1"}).out;
  EXPECT_THAT(cut, HasSubstr(" heavy\n\t               0 [truncated]\n\n"));
  EXPECT_THAT(cut, Not(HasSubstr("main")));
}

// Writes the recording at $1, and then $1.more over and over until the file $2 appears.
constexpr const char* trickle = "cat $1; while [ ! -e $2 ]; do cat $1.more; sleep 0.05; done";

TEST(ScriptCommand, SlowWorkShowsProgressOnATerminalAndThenErasesIt) {
  NEEDS(program("tmux"));
  const TempDir folder;
  RecordingBuilder recording;
  recording.add({.ip = 1});
  const std::string pipe = folder / "fifo";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  Subprocess copier({"cp", pipe, folder / "start"});
  recording.write(pipe);
  copier.wait();
  ByteBuffer filler;  // Records of an unknown type, which keep the reader going.
  for (int record = 0; record < 20; ++record) {
    append(filler, perf_event_header{99, 0, 50'000});
    filler.resize(filler.size() + 50'000 - sizeof(perf_event_header));
  }
  folder.write("start.more", text_of(filler));

  const Terminal terminal({"sh", "-c", "(" + std::string(trickle) + ") | $0 report",
                           hotline_program(), folder / "start", folder / "stop"});
  ASSERT_TRUE(terminal.shows("hotline: reading standard input: [0-9.]+ MB"));
  folder.write("stop", "");
  ASSERT_TRUE(terminal.shows("100.00%"));
  terminal.press({"q"});  // Keys come from the terminal, though the recording came on stdin.
  ASSERT_TRUE(terminal.shows("\\[exit 0\\]"));
  EXPECT_THAT(terminal.screen(), Not(HasSubstr("reading")));
}

}  // namespace hotline::test::script_test
