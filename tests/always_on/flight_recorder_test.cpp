#include <csignal>

#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::flight_recorder_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

class FlightRecorder : public InWorkFolder {
 protected:
  static Arguments command(const Arguments& options, const Arguments& steps) {
    return Arguments{hotline_program(), "record"} + options +
           Arguments{build_program("capture/night_shift.c")} + steps;
  }
  Outcome record(const Arguments& options, const Arguments& steps) const {
    return run(command(options, steps), here);
  }
  std::string stacks(const std::string& file) const {
    return output({"export", "--format", "folded", "-i", file});
  }
};

// Whether a trigger fires depends on who else wants the CPUs.
class SoloFlightRecorder : public FlightRecorder {};

TEST_F(FlightRecorder, WritesOnlyTheLastStretchWithItsNamesAndStacks) {
  NEEDS(program("perf"));
  const Outcome outcome = record({"--last", "1s"}, {"e500", "l1800"});
  EXPECT_THAT(outcome.err, ContainsRegex("of the last 1\\.[0-4] s to perf.data "));
  EXPECT_THAT(stacks("perf.data"), AllOf(HasSubstr("main;late"), Not(HasSubstr("early"))));
  EXPECT_EQ(rows("perf.data", "comm,dso"), rows("perf.data", "comm,dso", "perf"));
  EXPECT_THAT(rows("perf.data", "sym", "perf"), Contains(Key("[.] late")));
  EXPECT_THAT(output({"evlist", "-v"}),
              AllOf(ContainsRegex("sample_freq .: (9.|1[01].),"), Not(HasSubstr("STACK_USER"))));
}

TEST_F(FlightRecorder, ASignalWritesTheWindowAndTheRunGoesOn) {
  Subprocess recorder(command({"--last", "20s"}, {"e500", "p100000"}), here);
  ASSERT_TRUE(eventually([&] { return recorder.out().ends_with("p100000\n"); }));
  EXPECT_FALSE(std::filesystem::exists(folder / "perf.data"));
  recorder.signal(SIGUSR2);
  ASSERT_TRUE(eventually([&] { return recorder.err().ends_with("as asked\n"); })) << recorder.err();
  EXPECT_THAT(stacks(dated_files().at(0)), HasSubstr("main;early"));
  recorder.signal(SIGTERM);
  recorder.wait();
  EXPECT_EQ(rows("perf.data")["[.] early"], rows(dated_files().at(0))["[.] early"]);
}

TEST_F(FlightRecorder, KeepsToItsMemoryAndSaysSo) {
  const Outcome outcome =
      record({"--last", "60s", "-F", "4000", "--max-size", "40K"}, {"e500", "l1000"});
  EXPECT_THAT(outcome.err, HasSubstr("shorter than asked for"));
  EXPECT_LT(std::filesystem::file_size(folder / "perf.data"), 56 << 10);
  EXPECT_THAT(stacks("perf.data"), AllOf(HasSubstr("main;late"), Not(HasSubstr("early"))));
}

TEST_F(SoloFlightRecorder, ABurstOfCpuTriggersOneFile) {
  const Outcome outcome =
      record({"--last", "2s", "--trigger", "cpu=40%"}, {"w1000", "l2500", "w1000"});
  EXPECT_THAT(outcome.err, HasSubstr("because CPU use passed 40%"));
  ASSERT_EQ(dated_files().size(), 1) << outcome;
  EXPECT_GT(rows(dated_files().front())["[.] late"], 30);
}

TEST_F(SoloFlightRecorder, AStallTriggersAFileThatShowsTheWait) {
  const Arguments options{"--last", "3s", "--trigger", "stall=300ms"};
  const Outcome locked = record(options, {"w300", "m800", "w1000"});
  EXPECT_THAT(locked.err,
              ContainsRegex("because night_shift \\(tid [0-9]+\\) stalled for over 300 ms: mutex"));
  ASSERT_EQ(dated_files().size(), 1) << locked;
  EXPECT_THAT(stacks(dated_files().front()), HasSubstr("main;wait_for_ledger;"));

  EXPECT_THAT(record(options, {"w1500", "s800", "w1000"}).err,
              HasSubstr("stalled for over 300 ms: sleep"));
}

TEST_F(SoloFlightRecorder, IdlingAndShortWaitsTriggerNothing) {
  const Outcome outcome =
      record({"--last", "3s", "--trigger", "stall=300ms", "--trigger", "cpu=60"},
             {"w1200", "p700", "s500", "s500", "m100", "m100", "m100", "m100", "m100"});
  EXPECT_THAT(dated_files(), IsEmpty());
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("wrote"), Not(HasSubstr("stalled"))));
}

TEST_F(FlightRecorder, RefusesAtOnceWhatWouldFailLater) {
  for (const auto& [options, complaint] : std::vector<std::pair<Arguments, std::string>>{
           {{"--last", "1m", "-o", "absent/perf.data"}, "cannot create absent/perf.data"},
           {{"--last", "1m", "-o", "-"}, "write files, not pipes"},
           {{"--last", "lately"}, "is no length of time"},
           {{"--trigger", "cpu=50"}, "add --last"},
           {{"--last", "1m", "--trigger", "memory=1G"}, "give cpu=150% or stall=500ms"},
           {{"--last", "1m", "--trigger", "cpu=50", "-e", "faults"}, "need CPU time"},
           {{"--switch-output=10"}, "'10' is no rule"},
           {{"--switch-max-files", "3"}, "needs --switch-output"}}) {
    const Outcome outcome = record(options, {"e1"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
    EXPECT_EQ(outcome.out, "");
  }
}

}  // namespace
}  // namespace hotline::test::flight_recorder_test
