// A profile covers the work that the user meant, or says why it does not.

#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "faults/targets.h"
#include "support/requirements.h"

namespace hotline::test::coverage_test {
namespace {

namespace fs = std::filesystem;
using faults::burn;
using faults::comes_to_say;
using faults::hotline_with;
using faults::rows_in;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Coverage : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  std::string said(const Arguments& arguments) const { return run_hotline(arguments, here).err; }

  void expect_all_to_say(const Arguments& target, const std::string& pattern) const {
    EXPECT_THAT(said(Arguments{"top"} + target), ContainsRegex(pattern));
    EXPECT_THAT(said(Arguments{"record", "-N"} + target), ContainsRegex(pattern));
    EXPECT_THAT(said({"report"}), ContainsRegex(pattern));
  }

  TempDir folder;
  RunOptions here{.folder = folder.path()};
};
using SoloCoverage = Coverage;

TEST_F(Coverage, AnIdleTargetIsSaidToBe) {
  expect_all_to_say({"--", "sleep", "0.3"}, "samples?: for .*s, the target was mostly idle");
  const Subprocess target({"sleep", "60"});
  expect_all_to_say({"-p", std::to_string(target.pid()), "--", "sleep", "0.3"},
                    "samples?: for .*s, the target was mostly idle");
}

TEST_F(Coverage, AShortRunIsSaidToBe) {
  expect_all_to_say({"-F", "20", "--", burn(), "20"}, "too short a run at 20 Hz");
  EXPECT_THAT(said({"record", "-N", burn(), "100"}), Not(HasSubstr("the run has")));
}

TEST_F(Coverage, ASetuidProgramIsNamed) {
  NEEDS(root());
  const std::string program = folder / "privileged";
  fs::copy_file("/usr/bin/id", program);
  output_of({"chown", "65534", program});
  fs::permissions(program, fs::perms::set_uid, fs::perm_options::add);
  if (output_of({program, "-u"}) != "65534\n") GTEST_SKIP() << "skipped because setuid is off here";
  expect_all_to_say({"--", "env", program}, "stopped sampling when privileged started.* setuid");
}

TEST_F(Coverage, AFilterThatMatchesNothingIsNamed) {
  const std::string pages = run_hotline({"top", "--comms", "brun", "--", burn(), "100"}).out;
  EXPECT_THAT(pages, HasSubstr("no sample passes --comms brun"));
  said({"record", "-N", burn(), "100"});
  EXPECT_THAT(said({"report", "-S", "haevy"}), HasSubstr("no sample passes --symbols haevy"));
  EXPECT_THAT(said({"report", "--pid", "1"}), HasSubstr("no sample passes --pid 1"));
  EXPECT_THAT(said({"report", "--percent-limit", "99"}), HasSubstr("reaches --percent-limit 99"));
  EXPECT_THAT(said({"report", "-S", "heavy"}), Not(HasSubstr("no sample")));
}

TEST_F(Coverage, TooFewSamplesAreNoCleanBill) {
  const Outcome outcome =
      run_hotline({"c2c", "-o", "perf.data", "--fail-above", "5", "--", "sleep", "0.1"}, here);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("Too little evidence"));
  EXPECT_THAT(outcome.err, HasSubstr("too few samples to judge"));
  const Outcome json =
      run_hotline({"c2c", "report", "--format", "json", "--fail-above", "5"}, here);
  EXPECT_EQ(json.status, 3);
  EXPECT_THAT(json.out, ContainsRegex("\"enough_samples\": ?false"));
  EXPECT_EQ(run_hotline({"c2c", "--fail-above", "5", "--", burn(), "300"}).status, 0);
}

TEST_F(Coverage, ChildrenThatDoTheWorkAreMentionedAndTreeTakesThemIn) {
  const Subprocess server({"sh", "-c", "($0 60000; true) & wait", burn()});
  ASSERT_TRUE(comes_to_say(server, "burning"));
  const Arguments target{"-p", std::to_string(server.pid()), "--", burn(), "300"};
  EXPECT_THAT(said(Arguments{"record", "-N"} + target), ContainsRegex("most of the work.*--tree"));
  EXPECT_THAT(said(Arguments{"record", "-N", "--tree"} + target), Not(HasSubstr("--tree")));
  EXPECT_GT(rows_in("perf.data", "sym", here)["[.] heavy"], 50);
}

TEST_F(Coverage, AUsersNewProcessesCountOnceWhoeverStartsThem) {
  NEEDS(root());
  // No other test has this user, whose every process is sampled.
  const std::string user = "61873";
  const Arguments as_user{"setpriv", "--reuid", user, "--regid", user, "--clear-groups"};
  fs::copy_file(build_program("capture/faults.c"), folder / "heir");
  fs::copy_file(build_program("capture/faults.c"), folder / "stranger");
  const Subprocess shell(
      as_user + Arguments{"sh", "-c",
                          "echo up; until [ -e perf.data ]; do sleep 0.05; done; "
                          "sh -c 'echo $$ >pid; exec ./heir two 1000'; echo done; sleep 60"},
      here);
  ASSERT_TRUE(comes_to_say(shell, "up"));
  Subprocess recording(hotline_with({"record", "-N", "-e", "faults:u", "-c", "1", "-u", user}),
                       here);
  ASSERT_TRUE(comes_to_say(shell, "ready"));
  Subprocess stranger(as_user + Arguments{"./stranger", "two", "1000"}, here);
  ASSERT_TRUE(comes_to_say(stranger, "ready"));
  ASSERT_TRUE(
      eventually([&] { return folder.read("perf.data").find("/stranger") != std::string::npos; }));
  stranger.signal(SIGUSR1);
  kill(std::stoi(folder.read("pid")), SIGUSR1);
  stranger.wait();
  ASSERT_TRUE(comes_to_say(shell, "done"));
  recording.signal(SIGINT);
  ASSERT_EQ(recording.wait().status, 0);
  // Starting takes some faults too.
  SampleCounts rows = rows_in("perf.data", "comm", here);
  EXPECT_NEAR(rows["stranger"], 2100, 100);
  EXPECT_NEAR(rows["heir"], 2100, 100);
  NEEDS(program("perf"));
  EXPECT_EQ(count_samples({"perf", "report", "-i", "perf.data"}, "comm", here)["stranger"],
            rows["stranger"]);
}

TEST_F(SoloCoverage, TheDefaultRateIsOutOfStepWithPeriodicWork) {
  const std::string periodic = build_program("capture/periodic.c");
  for (const Arguments& recorder : {Arguments{"record"}, {"c2c", "record"}}) {
    for (const char* microseconds : {"250", "1000"}) {
      said(recorder + Arguments{"-N", "--", periodic, microseconds, "1500"});
      SampleCounts rows = rows_in("perf.data", "sym", here);
      const double part = rows["[.] short_part"];
      EXPECT_NEAR(100 * part / (part + rows["[.] long_part"]), 12.5, 3) << microseconds;
    }
  }
}

}  // namespace
}  // namespace hotline::test::coverage_test
