// `c2c top`'s file, its live keys, and a machine without watchpoints.

#include <csignal>
#include <regex>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "faults/targets.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::faults::c2c_top {

using testing::HasSubstr;

// The count in "No contended cache lines in 2262 timer samples", or -1.
long samples_shown(const Terminal& terminal) {
  const std::string screen = terminal.screen();
  std::smatch found;
  return std::regex_search(screen, found, std::regex("(\\d+) timer sample")) ? std::stol(found[1])
                                                                             : -1;
}

class C2cTopKeys : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(program("tmux"));
    target.emplace(Arguments{burn(), "60000"});
    ASSERT_TRUE(comes_to_say(*target, "burning"));
  }

  void open(const std::string& delay) {
    terminal.emplace(hotline_with(
        {"c2c", "top", "--source", "timer", "-d", delay, "-p", std::to_string(target->pid())}));
    ASSERT_TRUE(eventually([&] { return samples_shown(*terminal) > 300; })) << terminal->screen();
  }

  // Past any analysis that was under way.
  long settled_count() const {
    long count = 0;
    eventually([&] {
      count = samples_shown(*terminal);
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      return count == samples_shown(*terminal);
    });
    return count;
  }

  std::optional<Subprocess> target;
  std::optional<Terminal> terminal;
};

TEST_F(C2cTopKeys, FHoldsTheScreenEvenPastTheTargetsEnd) {
  open("0.1");
  terminal->press({"f"});
  ASSERT_TRUE(terminal->shows("paused"));
  const long held = settled_count();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_EQ(samples_shown(*terminal), held);
  terminal->press({"f"});
  EXPECT_TRUE(terminal->shows(" live"));
  EXPECT_TRUE(eventually([&] { return samples_shown(*terminal) != held; }));

  terminal->press({"f"});
  ASSERT_TRUE(terminal->shows("paused"));
  const long before_end = settled_count();
  target->signal(SIGKILL);
  ASSERT_TRUE(terminal->shows("exited"));
  EXPECT_EQ(samples_shown(*terminal), before_end);
  terminal->press({"f"});
  EXPECT_TRUE(eventually([&] { return samples_shown(*terminal) != before_end; }));
}

TEST_F(C2cTopKeys, ZClearsWhatWouldTakeAMinuteToFade) {
  open("1");
  target->signal(SIGSTOP);
  terminal->press({"z"});
  ASSERT_TRUE(terminal->shows("Counts are cleared at each refresh"));
  EXPECT_TRUE(eventually([&] { return samples_shown(*terminal) == 0; }, std::chrono::seconds(15)))
      << terminal->screen();
  terminal->press({"z"});
  EXPECT_TRUE(terminal->shows("Counts fade"));
}

TEST(SoloC2cTopFile, HasTheLineThatWasShown) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  const TempDir folder;
  const std::string file = folder / "c2c.data";
  Subprocess top(hotline_with({"c2c", "top", "--source", "timer", "-d", "0.2", "-o", file, "--",
                               build_program("sharing/atomics.cpp"), "30000", "pinned"}));
  ASSERT_TRUE(eventually([&] { return top.out().find("FALSE SHARING") != std::string::npos; }));
  top.signal(SIGINT);
  const Outcome outcome = top.wait();
  EXPECT_EQ(outcome.status, 0);
  const auto report = nlohmann::json::parse(
      output_of(hotline_with({"c2c", "report", "-i", file, "--format", "json"})));
  EXPECT_EQ(report["source"], "timer");
  EXPECT_EQ(report["lines"][0]["object"], "stats");
  EXPECT_THAT(outcome.err,
              HasSubstr("wrote " + std::to_string(total_of(rows_in(file, "sym"))) + " samples"));
}

TEST(C2cWithoutWatchpoints, SaysWhatMayBeMissedAndGoesOn) {
  NEEDS(sampling());
  const std::string library =
      build_program("faults/deny_watchpoints.c", {.flags = {"-shared", "-fPIC"}});
  const RunOptions denied{
      .environment = {"LD_PRELOAD=" + library, "ASAN_OPTIONS=verify_asan_link_order=0"}};
  for (const Arguments& command : std::vector<Arguments>{{"c2c"}, {"c2c", "top", "--stdio"}}) {
    const Outcome outcome =
        run_hotline(command + Arguments{"--source", "timer", "--", burn(), "100"}, denied);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("timer samples"));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("there are no watchpoints here .* writers that "
                                                    "never stall may be missed"));
  }
}

}  // namespace hotline::test::faults::c2c_top
