// Command lines that people and tools have learnt with perf.

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::habits_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class Habits : public InWorkFolder {
 protected:
  static std::string burn() { return build_program("capture/burn.c"); }
  Arguments marked_region() const {
    output_of({"sh", "-c", "rm -f ctl ack; mkfifo ctl ack"}, here);
    return {build_program("capture/marked_region.c"), "ctl", "ack"};
  }
};

TEST_F(Habits, AProgramMarksItsOwnRegion) {
  NEEDS(program("perf"));
  for (const Arguments& options : std::vector<Arguments>{{}, {"-g"}, {"--wall"}}) {
    SCOPED_TRACE(testing::PrintToString(options));
    const Outcome outcome = hotline(Arguments{"record", "-D", "-1", "--control", "fifo:ctl,ack"} +
                                    options + marked_region());
    ASSERT_EQ(outcome.status, 0) << outcome;
    SampleCounts counts = rows("perf.data");
    EXPECT_GT(counts["[.] inside"], 200);
    EXPECT_EQ(counts["[.] before"] + counts["[.] after"], 0);
    EXPECT_EQ(rows("perf.data", "sym", "perf")["[.] inside"], counts["[.] inside"]);
    EXPECT_THAT(outcome.err + hotline({"report", "--stdio"}).err, Not(HasSubstr("mostly waiting")));
  }
  // Of its two sleeps, only the shorter is inside.
  double blocked = 0;
  const std::string periods = output({"script", "-F", "period", "-G", "--state", "blocked"});
  for (const std::string_view period : split(periods, '\n'))
    blocked += parse_number<double>(period).value();
  EXPECT_THAT(blocked, AllOf(testing::Gt(80e6), testing::Lt(290e6)));
}

TEST_F(Habits, AScriptControlsTheRunThroughDescriptors) {
  marked_region();
  const Outcome outcome = run({"bash", "-c", R"(
      exec 10<>ctl 11<>ack
      "$0" record --control fd:10,11 -- sleep 100 &
      echo dance >&10; read -r -u 11 first
      echo stop >&10; read -r -u 11 second
      wait $! && echo "$first $second")",
                               hotline_program()},
                              here);
  EXPECT_EQ(outcome.out, "ack ack\n") << outcome;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("wrote"), HasSubstr("--control ignored 'dance'")));
}

TEST_F(Habits, ADelaySkipsTheStartAndKeepsItsNames) {
  const Arguments command{build_program("capture/night_shift.c"), "e300", "p1200", "l300"};
  output(Arguments{"record", "-D", "1000"} + command);
  EXPECT_THAT(rows("perf.data"), AllOf(Contains(Key("[.] late")), Not(Contains(Key("[.] early")))));
  output(Arguments{"record", "--delay", "0-1000,50000-60000"} + command);
  EXPECT_THAT(rows("perf.data"), AllOf(Contains(Key("[.] early")), Not(Contains(Key("[.] late")))));
}

TEST_F(Habits, MaxSizeEndsTheRun) {
  const Outcome outcome = hotline({"record", "--max-size", "64K", burn(), "100000"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("reached --max-size"));
  EXPECT_NEAR(std::filesystem::file_size(folder / "perf.data"), 66 << 10, 4 << 10);
  EXPECT_GT(rows("perf.data")["[.] heavy"], 500);
}

TEST_F(Habits, ATimestampNamesTheFile) {
  output({"record", "--timestamp-filename", burn(), "50"});
  ASSERT_EQ(dated_files().size(), 1);
  EXPECT_THAT(rows(dated_files().front()), Contains(Key("[.] heavy")));
  EXPECT_FALSE(std::filesystem::exists(folder / "perf.data"));
}

TEST_F(Habits, FramePointerChainsStopAtTheirDepth) {
  const std::string program =
      build_program("capture/burn.c", {.flags = {"-O0", "-fno-omit-frame-pointer"}});
  output({"record", "--all-user", "--call-graph", "fp,2", program, "100"});
  const Outcome folded = hotline({"export", "--format", "folded"});
  EXPECT_THAT(folded.out,
              AllOf(HasSubstr("burn;[truncated];work;heavy "), Not(HasSubstr("main;work;"))));
  EXPECT_THAT(folded.err, HasSubstr("the depth that was given"));
}

TEST_F(Habits, OptionsThatTunePerfChangeNothing) {
  output({"record", "-z=3", "--aio", "--aio=2", "--affinity", "cpu", "--mmap-flush=1K", "--threads",
          "--no-buffering", "--num-thread-synthesize", "2", "--proc-map-timeout", "900",
          "--synth=all", "-B", burn(), "50"});
  EXPECT_THAT(output({"--no-pager", "report", "perf.data", "--header"}),
              AllOf(HasSubstr("level = 3"), HasSubstr("heavy")));
}

TEST_F(Habits, CargoFlamegraphGetsItsStacks) {
  output({"record", "-F", "997", "--call-graph", "dwarf,64000", "-g", "-z", "-o", "perf.data",
          burn(), "100"});
  EXPECT_THAT(
      output({"script", "--force", "--no-inline", "-i", "perf.data"}),
      ContainsRegex(
          "\nburn +[0-9]+ [^\n]*: *\n\t[^\n]* heavy[^\n]*\n\t[^\n]* work[^\n]*\n\t[^\n]* main"));
}

TEST_F(Habits, HotspotLearnsWhatItMayAskAndAsksIt) {
  NEEDS(program("perf"));
  EXPECT_THAT(output({"version", "--build-options"}), HasSubstr("zstd: [ on  ]"));
  EXPECT_THAT(output({"record", "--help"}),
              AllOf(HasSubstr("--sample-cpu"), HasSubstr("--switch-events")));
  output({"record", "-o", "perf.data", "--call-graph", "dwarf,8192", "--event", "cycles",
          "--switch-events", "--event", "faults", "--aio", "--compression-level=3", "--sample-cpu",
          burn(), "100"});
  EXPECT_THAT(rows("perf.data", "sym", "perf"), Contains(Key("[.] heavy")));
}

TEST_F(Habits, EvlistAndBuildidListAgreeWithPerf) {
  NEEDS(program("perf"));
  output_of({"perf", "record", "-e", "{cpu-clock,task-clock}:u,faults/period=5/u", burn(), "50"},
            here);
  const auto perf = [&](const Arguments& arguments) {
    return output_of(Arguments{"perf"} + arguments, here);
  };
  for (const Arguments& arguments : std::vector<Arguments>{{"evlist"},
                                                           {"evlist", "-F"},
                                                           {"evlist", "-v"},
                                                           {"evlist", "-g"},
                                                           {"buildid-list", "-i", burn()},
                                                           {"buildid-list", "-k"}}) {
    EXPECT_EQ(output(arguments), perf(arguments));
  }
  const std::string line =
      std::string(trim(perf({"buildid-list", "-i", burn()}))) + " " + burn() + "\n";
  EXPECT_THAT(perf({"buildid-list"}), HasSubstr(line));
  EXPECT_THAT(output({"buildid-list"}), HasSubstr(line));
  EXPECT_THAT(output({"buildid-list", "-H"}), HasSubstr(line));
}

TEST_F(Habits, EachCommandOfPerfsWorksOrIsRefusedByName) {
  NEEDS(program("perf"));
  const std::string commands = output_of({"perf", "--list-cmds"});
  ASSERT_GT(split(commands, ' ').size(), 20);
  for (const std::string_view name : split(commands, ' ')) {
    const Outcome outcome = hotline({std::string(name), "--help"});
    if (outcome.status == 0) continue;
    EXPECT_THAT(outcome.err,
                ContainsRegex("does not have perf's command '" + std::string(name) + "'; ."))
        << outcome;
  }
}

TEST_F(Habits, MistakesAreNamed) {
  folder.write("plain", "");
  for (const auto& [arguments, complaint] : std::vector<std::pair<Arguments, std::string>>{
           {{"-D", "soon"}, "'soon' is no delay"},
           {{"-D", "30-20"}, "ascending"},
           {{"--control", "ctl"}, "write fifo:"},
           {{"--control", "fifo:plain"}, "it is not a FIFO; make one with mkfifo"},
           {{"--control", "fd:77"}, "descriptor 77 of --control is not open"},
           {{"--filter", "a == 1"}, "no event before it"},
           {{"-e", "cpu-clock", "--filter", "a == 1"}, "cannot be filtered"},
           {{"--max-size", "big"}, "'big' is no size"},
           {{"--call-graph", "fp,60000"}, "kernel.perf_event_max_stack"}}) {
    const Outcome outcome = hotline(Arguments{"record"} + arguments + Arguments{"true"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(hotline({"report", "malloc"}).err, HasSubstr("use --symbol-filter"));
}

}  // namespace
}  // namespace hotline::test::habits_test
