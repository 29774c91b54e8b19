#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "top/workload.h"

namespace hotline::top_test {

using test::Terminal;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The screen freezes when the target exits, so this reads one figure and cannot wait for a lucky
// one.
void expect_75_to_25(const std::string& mode, const std::string& heavy, test::RunOptions run = {}) {
  const Terminal terminal(top({"-F", "10000", "-d", "0.2", "--"}) + workload(mode, 3),
                          {.run = std::move(run)});
  ASSERT_TRUE(terminal.shows("\\[the target has exited\\]"));
  ASSERT_TRUE(terminal.shows("\\[\\.\\] light"));
  EXPECT_NEAR(percent_on(terminal.line_with("\\[\\.\\] " + heavy)), 75, 3) << terminal.screen();
  EXPECT_NEAR(percent_on(terminal.line_with("\\[\\.\\] light")), 25, 3) << terminal.screen();
}

// How often the threads of a process have been woken.
u64 wakeups_of(int pid) {
  u64 total = 0;
  for (const auto& task :
       std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/task")) {
    const Lookup<std::string> status = read_file(task.path() / "status");
    const std::string both = status ? status->substr(status->find("voluntary_ctxt_switches")) : "";
    for (std::string_view rest = both; !rest.empty();)
      total += parse_number<u64>(take_word(rest)).value_or(0);
  }
  return total;
}

TEST(SoloTopBrowser, MeasuresAKnownSplit) {
  NEEDS(sampling());
  expect_75_to_25("split", "heavy");
}

TEST(SoloTopBrowser, KeepsTheShareOfAFunctionSpreadOverThousandsOfAddresses) {
  NEEDS(sampling());
  expect_75_to_25("spread", "wide");
}

TEST(SoloTopBrowser, WorksWithoutPrivileges) {
  NEEDS(unprivileged_sampling());
  expect_75_to_25("split", "heavy", {.unprivileged = true});
}

TEST(TopBrowser, SaysWhenKernelTimeIsNotSeen) {
  NEEDS(unprivileged_sampling());
  if (trim(*read_file("/proc/sys/kernel/perf_event_paranoid")) != "2") {
    GTEST_SKIP() << "skipped because any user may sample the kernel here";
  }
  const Terminal terminal(top({"--"}) + workload("split"), {.run = {.unprivileged = true}});
  EXPECT_TRUE(terminal.shows("kernel.* not (seen|sampled)"));
}

TEST(TopBrowser, HeadsTheListWithRatesAndTarget) {
  NEEDS(sampling());
  const Running target("split");
  const Terminal terminal(top({"-p", target.id()}), {.columns = 80, .rows = 24});
  ASSERT_TRUE(
      terminal.shows("[1-9][0-9]+ samples/s +kernel [0-9.]+% +user [0-9.]+% +guest 0.0% +exact"));
  EXPECT_TRUE(
      terminal.shows("cpu-clock.* at 4[0-2][0-9][0-9] Hz +[0-9]+ CPUs? +pid " + target.id()));
}

TEST(TopBrowser, DoesNotSayThatThereAreNoSamplesBeforeItHasLooked) {
  NEEDS(sampling());
  const Terminal terminal({test::hotline_program(), "top", "-d", "100", "-e", "emulation-faults:u",
                           "--", "sleep", "100"});
  EXPECT_TRUE(terminal.shows("Waiting for the first samples"));
}

TEST(TopBrowser, SeesAThreadBornAfterAttaching) {
  NEEDS(sampling());
  const Running target("late");
  const Terminal terminal(top({"-d", "0.2", "-s", "comm,sym", "-p", target.id()}));
  ASSERT_TRUE(terminal.shows("samples/s"));
  target.signal(SIGUSR1);
  EXPECT_TRUE(terminal.shows("newcomer +\\[\\.\\] second_phase"));
}

TEST(TopBrowser, FadesPausesAndZeroes) {
  NEEDS(sampling());
  const Running target("phases");
  const Terminal terminal(top({"-d", "0.2", "-p", target.id()}));
  ASSERT_TRUE(terminal.shows("first_phase"));
  terminal.press({"f"});
  ASSERT_TRUE(terminal.shows("\\[paused\\]"));
  target.signal(SIGUSR1);
  EXPECT_FALSE(test::eventually([&] { return !terminal.line_with("second_phase").empty(); },
                                std::chrono::seconds(1)));

  terminal.press({"f"});
  ASSERT_TRUE(terminal.shows("[5-9][0-9]\\.[0-9]+% .*second_phase"));
  EXPECT_GT(percent_on(terminal.line_with("first_phase")), 0) << terminal.screen();
  terminal.press({"z"});
  ASSERT_TRUE(terminal.shows("\\[zeroing\\]"));
  EXPECT_TRUE(terminal.stops_showing("first_phase"));
}

TEST(TopBrowser, AnnotatesLiveAndDumpsTheListing) {
  NEEDS(sampling());
  const test::TempDir folder;
  const Terminal terminal(top({"-d", "0.2", "--"}) + workload("split"),
                          {.run = {.folder = folder.path()}});
  ASSERT_TRUE(terminal.shows("[67][0-9]\\.[0-9]+% .*heavy"));
  terminal.press({"Home", "a"});
  ASSERT_TRUE(terminal.shows("[0-9]\\.[0-9][0-9] .*imul"));
  const std::string before = terminal.line_with("[0-9]\\.[0-9][0-9] .*imul");
  EXPECT_TRUE(
      test::eventually([&] { return terminal.line_with("[0-9]\\.[0-9][0-9] .*imul") != before; }));

  terminal.press({"P"});
  ASSERT_TRUE(terminal.shows("heavy\\.annotation"));
  EXPECT_THAT(folder.read("heavy.annotation"),
              ContainsRegex("^heavy\\(\\) .*shares\nEvent: cpu-clock[:a-zA-Z]*\n\n"));
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[\\.\\] light"));
}

TEST(TopBrowser, FreezesWhenTheTargetExitsAndThenRests) {
  NEEDS(sampling());
  NEEDS(no_thread_sanitizer());
  const Terminal terminal(top({"-z", "--"}) + workload("split", 1));
  ASSERT_TRUE(terminal.shows("\\[the target has exited\\]"));
  EXPECT_THAT(terminal.screen(), Not(HasSubstr("finished")));
  const auto rests_for_a_second = [&] {
    const u64 before = wakeups_of(terminal.pid());
    return !test::eventually([&] { return wakeups_of(terminal.pid()) != before; },
                             std::chrono::seconds(1));
  };
  EXPECT_TRUE(test::eventually(rests_for_a_second));

  terminal.press({"Home", "Enter"});
  ASSERT_TRUE(terminal.shows("imul"));
  terminal.press({"q", "q"});
  ASSERT_TRUE(terminal.shows("\\[exit 0\\]"));
  EXPECT_THAT(terminal.screen(), HasSubstr("started\nfinished\n"));
  EXPECT_EQ(terminal.query("#{alternate_on}"), "0");
}

TEST(TopBrowser, EndsTheCommandThatItLaunched) {
  NEEDS(sampling());
  const Terminal terminal(top({"-s", "pid", "--"}) + workload("split"));
  ASSERT_TRUE(terminal.shows("[0-9]+:shares"));
  const std::string row = terminal.line_with("[0-9]+:shares");
  const std::string pid = std::to_string(std::stoi(row.substr(row.rfind(' ', row.find(':')))));
  terminal.press({"C-c"});
  ASSERT_TRUE(terminal.shows("\\[exit 0\\]"));
  EXPECT_FALSE(std::filesystem::exists("/proc/" + pid));
}

TEST(TopBrowser, KeepsOnlyTheEndOfEndlessOutput) {
  NEEDS(sampling());
  const Terminal terminal(top({"--", "sh", "-c", "seq 1000000; exit 3"}));
  ASSERT_TRUE(terminal.shows("exited with status 3"));
  terminal.press({"q"});
  ASSERT_TRUE(terminal.shows("only the end of the command's output"));
  EXPECT_TRUE(terminal.shows("^1000000$"));
}

TEST(TopBrowser, ShowsAThreadsControlCharactersAsText) {
  NEEDS(sampling());
  const Terminal terminal(top({"-s", "comm", "--"}) + workload("escapes"));
  EXPECT_TRUE(terminal.shows(R"(a\\x1b\[2Jb)"));
}

}  // namespace hotline::top_test
