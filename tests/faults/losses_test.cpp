// A recorder that is stopped, and rings that are too small.

#include <csignal>
#include <filesystem>
#include <thread>

#include <gmock/gmock.h>

#include "faults/emulator.h"
#include "faults/record_census.h"
#include "faults/targets.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::faults::losses {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class Losses : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  Arguments recorder(const std::string& name, const Subprocess& target) const {
    return hotline_with({"record", "-N", "-o", folder / name, "-p", std::to_string(target.pid())});
  }
  bool has_begun(const std::string& name) const {
    return eventually([&] { return std::filesystem::exists(folder / name); });
  }

  void expect_exact_count(const Arguments& kernel) const;

  TempDir folder;
};

void Losses::expect_exact_count(const Arguments& kernel) const {
  Subprocess target(with_plugins("churn.c"));
  ASSERT_TRUE(comes_to_say(target, "ready"));
  const Arguments each_fault{"-e", "faults:u", "-c", "1"};
  Subprocess whole(kernel + recorder("whole", target) + each_fault + Arguments{"-m", "4M"});
  Subprocess lossy(kernel + recorder("lossy", target) + each_fault + Arguments{"-m", "1"});
  ASSERT_TRUE(has_begun("whole") && has_begun("lossy"));
  target.signal(SIGUSR1);
  // It ends while stopped, so that the last losses are in no record of the kernel's.
  for (const int signal : {SIGSTOP, SIGCONT, SIGSTOP}) {
    lossy.signal(signal);
    std::this_thread::sleep_for(400ms);
  }
  target.signal(SIGTERM);
  ASSERT_EQ(target.wait().status, 0);
  lossy.signal(SIGCONT);
  const Outcome outcome = lossy.wait();
  ASSERT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(whole.wait().status, 0);

  const RecordCensus all = take_census(folder / "whole");
  const RecordCensus some = take_census(folder / "lossy");
  EXPECT_GT(some.lost, all.lost);
  EXPECT_EQ(some.from_kernel + some.lost, all.from_kernel + all.lost);
  EXPECT_EQ(losses_told(outcome.err), some.lost);
}

TEST_F(Losses, AreExactlyWhatASecondRecorderGot) { expect_exact_count({}); }

TEST_F(Losses, AreExactOnAKernelThatDoesNotCountThem) { expect_exact_count(as_on_linux_4_18()); }

TEST_F(Losses, ThatCannotBeCountedAreStillMentioned) {
  NEEDS(program("strace"));
  NEEDS(no_sanitizer());
  // A cpuset gives this error for a CPU outside it. With -D, signals reach the recorder itself.
  const Arguments confined{"strace", "-Df",
                           "-o",     "/dev/null",
                           "-e",     "trace=sched_setaffinity",
                           "-e",     "inject=sched_setaffinity:error=EINVAL"};
  Subprocess target(with_plugins("churn.c"));
  ASSERT_TRUE(comes_to_say(target, "ready"));
  Subprocess lossy(as_on_linux_4_18() + confined + recorder("lossy", target) +
                   Arguments{"-e", "faults:u", "-c", "1", "-m", "1"});
  ASSERT_TRUE(has_begun("lossy"));
  lossy.signal(SIGSTOP);
  target.signal(SIGUSR1);
  std::this_thread::sleep_for(400ms);
  target.signal(SIGTERM);
  ASSERT_EQ(target.wait().status, 0);
  lossy.signal(SIGCONT);
  const Outcome outcome = lossy.wait();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("may be lost and not counted"));
  EXPECT_GT(take_census(folder / "lossy").from_kernel, 0);
}

TEST_F(Losses, OfAMappingAndANameAreMadeGood) {
  Subprocess target(Arguments{"taskset", "-c", std::to_string(sched_getcpu())} +
                    with_plugins("reloader.c"));
  ASSERT_TRUE(comes_to_say(target, "ready"));
  Subprocess recording(recorder("perf.data", target) + Arguments{"-e", "cpu-clock", "-m", "1"});
  ASSERT_TRUE(has_begun("perf.data"));
  recording.signal(SIGSTOP);
  target.signal(SIGUSR1);
  ASSERT_TRUE(comes_to_say(target, "changed"));
  recording.signal(SIGCONT);
  // The ring must have been emptied, or the next samples would be lost as well.
  ASSERT_TRUE(eventually([&] { return total_of(rows_in(folder / "perf.data", "sym")) > 40; }));
  target.signal(SIGUSR1);
  ASSERT_TRUE(comes_to_say(target, "done"));
  recording.signal(SIGINT);
  EXPECT_GT(losses_told(recording.wait().err), 0);

  SampleCounts rows = rows_in(folder / "perf.data", "comm,sym");
  EXPECT_THAT(rows, Not(Contains(Key("renamed|[.] first_plugin"))));
  EXPECT_GT(rows["reloader|[.] first_plugin"], 30);
  EXPECT_GT(rows["renamed|[.] other_plugin"], 30);
  if (program("perf")) return;
  EXPECT_EQ(count_samples({"perf", "report", "-i", folder / "perf.data"},
                          "comm,sym")["renamed|[.] other_plugin"],
            rows["renamed|[.] other_plugin"]);
}

TEST_F(Losses, ARingIsMadeLargeEnoughForASample) {
  const std::string file = folder / "perf.data";
  const Outcome outcome =
      run_hotline({"record", "-N", "-o", file, "-g", "-F", "200", "-m", "1", "--", burn(), "200"});
  EXPECT_THAT(outcome.err, HasSubstr("rather than 4, so that samples fit"));
  EXPECT_THAT(rows_in(file, "sym"), Contains(Key("[.] heavy")));
}

TEST_F(Losses, AreInTopsHeaderAfterItWasStopped) {
  Emulator top(hotline_with(
      {"top", "-e", "cpu-clock", "-m", "1", "-d", "0.1", "-s", "sym", burn(), "20000"}));
  ASSERT_TRUE(top.writes("heavy"));
  EXPECT_TRUE(eventually([&] {
    top.process().signal(SIGSTOP);
    std::this_thread::sleep_for(300ms);
    top.process().signal(SIGCONT);
    std::this_thread::sleep_for(300ms);
    return top.output().find("or raise -m") != std::string::npos;
  }));
  top.send("q");
  EXPECT_EQ(top.process().wait().status, 0);
}

}  // namespace hotline::test::faults::losses
