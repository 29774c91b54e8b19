#include <csignal>
#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::stat_test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Of the lines of -x, by the event's name without its modifiers.
std::map<std::string, double> counts_in(const std::string& text) {
  const std::regex row(R"(^([0-9.]+),[a-zB]*,([-_a-z]+)[:,].*)");
  std::map<std::string, double> counts;
  for (const std::string_view view : split(text, '\n')) {
    const std::string line(view);
    if (std::smatch match; std::regex_match(line, match, row))
      counts[match[2]] = std::stod(match[1]);
  }
  return counts;
}

// Numbers become 0, with the blanks before them, and rates lose their prefixes.
std::string shape_of(const std::string& text) {
  std::string shape = std::regex_replace(text, std::regex(" *[0-9]+(\\.[0-9]+)?"), "0");
  shape = std::regex_replace(shape, std::regex("[KMG]/sec"), "/sec");
  return std::regex_replace(shape, std::regex(" +\n"), "\n");
}

class Stat : public InWorkFolder {
 protected:
  static std::string toucher() { return build_program("capture/touch_pages.c"); }
  static std::string burn() { return build_program("capture/burn.c"); }
  Outcome stat(const Arguments& arguments) const { return hotline(Arguments{"stat"} + arguments); }
  Outcome perf_stat(const Arguments& arguments) const {
    return run(Arguments{"perf", "stat"} + arguments, here);
  }
};

TEST_F(Stat, AgreesWithPerfOnSoftwareEvents) {
  NEEDS(program("perf"));
  NEEDS(kernel_sampling());
  const Arguments command{"-x,", "--", "sh", "-c", "$0 20000 20; $1 200", toucher(), burn()};
  std::map ours = counts_in(stat(command).err);
  std::map perfs = counts_in(perf_stat(command).err);
  EXPECT_NEAR(ours["page-faults"], perfs["page-faults"], 20);
  EXPECT_NEAR(ours["page-faults"], 20'200, 200);
  EXPECT_GE(ours["context-switches"], 20);
  EXPECT_GE(perfs["context-switches"], 20);
  EXPECT_GE(ours["task-clock"], 195);
  EXPECT_GE(perfs["task-clock"], 195);
}

TEST_F(Stat, HasPerfsLayouts) {
  NEEDS(program("perf"));
  NEEDS(kernel_sampling());
  const Arguments events{"-e", "task-clock,faults,cs"};
  for (const Arguments& options : std::vector<Arguments>{{"-x;"},
                                                         {"-j"},
                                                         {"-x,", "-r", "2"},
                                                         {"-j", "-r2"},
                                                         {"-I", "5000"},
                                                         {"-I", "5000", "-x,"},
                                                         {"-I", "5000", "-j"}}) {
    const Arguments arguments = options + events + Arguments{toucher(), "100", "1"};
    EXPECT_EQ(shape_of(stat(arguments).err), shape_of(perf_stat(arguments).err))
        << testing::PrintToString(options);
  }
  const Arguments arguments = events + Arguments{toucher(), "100", "1"};
  const std::string ours = stat(arguments).err;
  const std::string perfs = perf_stat(arguments).err;
  const auto up_to_sys = [](const std::string& text) {
    return shape_of(text.substr(0, text.find(" sys\n")));
  };
  EXPECT_EQ(up_to_sys(ours), up_to_sys(perfs));
  EXPECT_EQ(ours.find('#'), perfs.find('#'));
}

TEST_F(Stat, GivesPeakMemoryAndWaitingTime) {
  NEEDS(no_sanitizer());
  std::map counts =
      counts_in(stat({"-x,", "-e", "peak_memory,waiting_time,duration_time,user_time,system_time",
                      toucher(), "25000", "30"})
                    .err);
  EXPECT_NEAR(counts["peak_memory"], 25'000 * 4096, 4e6);
  EXPECT_GE(counts["waiting_time"], 290e6);
  EXPECT_NEAR(counts["waiting_time"] + counts["user_time"] + counts["system_time"],
              counts["duration_time"], 10);
  EXPECT_THAT(
      stat({toucher(), "25000", "10"}).err,
      AllOf(ContainsRegex(" 10[0-9]\\.[0-9] MB peak memory"), HasSubstr(" seconds waiting")));
}

TEST_F(Stat, SaysOnceWhatTheMachineLacks) {
  const std::string text = stat({"-d", "-r", "2", "true"}).err;
  EXPECT_THAT(text, AllOf(HasSubstr(" (2 runs):"), HasSubstr("task-clock"),
                          Not(HasSubstr("<not supported>"))));
  // Each event is either counted or named in the notice.
  for (const std::string event : {" instructions", " LLC-loads"}) {
    EXPECT_NE(text.find(event), text.npos) << text;
    EXPECT_EQ(text.find(event), text.rfind(event)) << text;
  }
}

// perf prints zero for both.
TEST_F(Stat, NeverPassesForbiddenCountsOffAsZero) {
  NEEDS(unprivileged_sampling());
  here.unprivileged = true;
  const std::string text = stat({"-x,", toucher(), "10", "25"}).err;
  EXPECT_GE(counts_in(text)["context-switches"], 25);
  EXPECT_THAT(text, Not(HasSubstr("migrations:u")));
}

TEST_F(Stat, FollowsChildrenUnlessToldNotTo) {
  const Arguments command{"-x,", "-e", "faults", "sh", "-c", "$0 5000 0; :", toucher()};
  EXPECT_GT(counts_in(stat(command).err)["faults"], 5000);
  const double own = counts_in(stat(Arguments{"-i"} + command).err)["faults"];
  EXPECT_GT(own, 0);
  EXPECT_LT(own, 1000);
}

TEST_F(Stat, IntervalsAddUpToTheWhole) {
  double faults = 0;
  size_t intervals = 0;
  const std::string text = stat({"-j", "-I", "50", "-e", "faults", toucher(), "20000", "20"}).err;
  for (const std::string_view line : split(text, '\n')) {
    faults += std::stod(nlohmann::json::parse(line)["counter-value"].get<std::string>());
    ++intervals;
  }
  EXPECT_GE(intervals, 2);
  EXPECT_NEAR(faults, 20'100, 100);
  EXPECT_EQ(
      split(stat({"-x,", "-I", "20", "--interval-count", "3", "-e", "faults", "sleep", "60"}).err,
            '\n')
          .size(),
      3);
}

TEST_F(Stat, AttachesUntilTheTargetExitsOrTheUserInterrupts) {
  const Subprocess brief({"sh", "-c", "sleep 1; exec $0 5000 0", toucher()});
  EXPECT_GT(
      counts_in(stat({"-x,", "-e", "faults", "-p", std::to_string(brief.pid())}).err)["faults"],
      5000);

  const Subprocess idle({"sleep", "60"});
  Subprocess counting({hotline_program(), "stat", "-I", "50", "-e", "faults", "--per-thread", "-p",
                       std::to_string(idle.pid())});
  ASSERT_TRUE(eventually([&] {
    return testing::Value(counting.err(), ContainsRegex("-[0-9]+ +0 +faults"));
  })) << counting.err();
  counting.signal(SIGINT);
  EXPECT_EQ(counting.wait().status, 0);
}

TEST_F(Stat, CountsOnlyTheRegionThatTheProgramMarks) {
  output_of({"mkfifo", "ctl", "ack"}, here);
  const Outcome outcome = stat({"-x,", "-e", "task-clock", "-D", "-1", "--control", "fifo:ctl,ack",
                                build_program("capture/marked_region.c"), "ctl", "ack"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(counts_in(outcome.err)["task-clock"], AllOf(testing::Ge(190), testing::Lt(390)));
}

TEST_F(Stat, PassesOnTheStatusAndKeepsAnEarlierLog) {
  EXPECT_EQ(stat({burn(), "1", "7"}).status, 7);
  folder.write("log", "earlier");
  EXPECT_THAT(stat({"-o", "log", "no-such-program"}).err, HasSubstr("cannot run no-such-program"));
  EXPECT_EQ(folder.read("log"), "earlier");
  stat({"-o", "log", "--append", "-x,", "-e", "faults", "true"});
  EXPECT_THAT(folder.read("log"), ContainsRegex("^earlier[0-9]+,,faults"));
  stat({"-o", "log", "-x,", "-e", "faults", "true"});
  EXPECT_THAT(folder.read("log"), ContainsRegex("^[0-9]+,,faults[^\n]*\n$"));
}

TEST_F(Stat, SaysWhatIsWrong) {
  for (const auto& [arguments, complaint] : std::vector<std::pair<Arguments, std::string>>{
           {{"-e", "task-clok", "true"}, "did you mean task-clock?"},
           {{"-A", "true"}, "add -a or -C"},
           {{"-r", "3", "-p", "1"}, "no command to repeat"},
           {{"-j", "-x,", "true"}, "exclude each other"},
           {{"--topdown", "true"}, "does not have perf's option --topdown"},
           {{"record", "true"}, "keeps no recordings"}}) {
    const Outcome outcome = stat(arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace hotline::test::stat_test
