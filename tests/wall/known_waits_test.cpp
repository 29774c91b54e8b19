#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/string_tools.h"
#include "capture/system/system_files.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::wall {

using testing::ContainsRegex;
using testing::HasSubstr;
using Times = std::map<std::string, double>;

std::string waiting_program(const std::string& level = "-O2") {
  return build_program("wall/known_waits.c", {.flags = {level, "-g", "-pthread"}});
}

class SoloWall : public testing::Test {
 protected:
  void SetUp() override { NEEDS(unprivileged_sampling()); }

  // Returns what the program says of itself. It fails if a call was interrupted.
  Times record(const std::string& program, const std::string& mode) {
    const Outcome outcome = run_hotline(
        {"record", "--wall", "-o", recording_, "--buildid-dir", cache_, "--", program, mode},
        {.unprivileged = true});
    EXPECT_EQ(outcome.status, 0) << outcome;
    Times own;
    for (const std::string_view line : split(outcome.out, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      own[std::string(words[0])] = parse_number<double>(words[1]).value();
    }
    return own;
  }

  // The nanoseconds in each row of one key, with its callees, for the program's own threads.
  Times times_by(const std::string& key, const Arguments& more = {}) {
    const nlohmann::json document = nlohmann::json::parse(output_of(
        Arguments{hotline_program(), "report", "-f", "-i", recording_, "--buildid-dir", cache_,
                  "-s", key, "-c", "known_waits", "-g", "none", "--format", "json"} +
        more));
    Times times;
    for (const nlohmann::json& row : document["tables"][0]["rows"])
      times[row[key]] += row["children"]["period"].get<double>();
    return times;
  }

  void expect_own_shares(Times own) {
    Times measured = times_by("symbol");
    const double all = own.extract("all").mapped();
    for (const auto& [function, time] : own) {
      EXPECT_NEAR(100 * measured[function] / all, 100 * time / all, 3) << function;
    }
    EXPECT_NEAR(times_by("comm")["known_waits"] / all, 1, 0.01);
  }

  TempDir folder_;
  std::string recording_ = folder_ / "perf.data";
  std::string cache_ = folder_ / "cache";
};

TEST_F(SoloWall, EachKindOfWaitHasItsShareWithAndWithoutFramePointers) {
  NEEDS(no_sanitizer());
  for (const std::string level : {"-O0", "-O2"}) {
    SCOPED_TRACE(level);
    const Times own = record(waiting_program(level), "kinds");
    expect_own_shares(own);
    EXPECT_NEAR(times_by("symbol")["main"] / own.at("all"), 1, 0.05);
    EXPECT_NEAR(times_by("state", {"--state", "running"})["running"] / own.at("in_work"), 1, 0.15);
    const Times waits = times_by("wait", {"--state", "blocked"});
    for (const auto& [start, function] : {std::pair("sleep", "in_sleep"),
                                          {"write pipe:[", "in_pipe"},
                                          {"read socket:[", "in_socket"},
                                          {"futex 0x", "in_mutex"}}) {
      const auto wait = waits.lower_bound(start);
      ASSERT_TRUE(wait != waits.end() && wait->first.starts_with(start)) << start;
      EXPECT_NEAR(wait->second / own.at(function), 1, 0.1) << start;
    }
  }
}

class SlowWall : public SoloWall {};

TEST_F(SlowWall, WaitsThatAreShorterThanALookKeepTheirProportions) {
  Times own = record(waiting_program(), "short");
  // The program's clock also counts its calls' running time in the kernel, which is no wait, and
  // which this user cannot sample. Four in five calls are the short ones.
  const double in_kernel = times_by("symbol")["[running, not sampled]"];
  own["in_short_sleep"] -= 0.8 * in_kernel;
  own["in_longer_sleep"] -= 0.2 * in_kernel;
  expect_own_shares(own);
}

TEST_F(SoloWall, FourThreadsOnOneCpuWaitForItThreeQuartersOfTheTime) {
  NEEDS(no_sanitizer());
  NEEDS(two_cpus());
  record(waiting_program(), "crowd");
  Times states = times_by("state");
  EXPECT_NEAR(100 * states["runnable"] / (states["runnable"] + states["running"]), 75, 3);
}

TEST_F(SoloWall, AThreadThatWasBlockedBeforeHasItsStackAndPerfOpensTheFile) {
  NEEDS(program("perf"));
  const Subprocess target({waiting_program(), "parked"});
  ASSERT_TRUE(eventually([&] {
    return capture::thread_name(target.pid(), target.pid()) == "known_waits" &&
           capture::status_letter(target.pid()) == 'S';
  }));
  output_of({hotline_program(), "record", "--wall", "-o", recording_, "-p",
             std::to_string(target.pid()), "--", "sleep", "1"});
  EXPECT_GT(times_by("symbol")["in_parking"], 0.99e9);
  EXPECT_THAT(times_by("wait"), testing::ElementsAre(testing::Key("signal")));
  EXPECT_THAT(output_of({"perf", "report", "-i", recording_, "--stdio", "-g", "none"}),
              ContainsRegex("event 'wall-clock'(.|\n)*100.00% .* in_parking"));
}

TEST_F(SoloWall, TopShowsAWaitAsItGoesOnAndAKeyChoosesTheState) {
  NEEDS(program("tmux"));
  const Terminal terminal(
      {hotline_program(), "top", "--wall", "-d", "0.2", "--", waiting_program(), "parked"});
  ASSERT_TRUE(terminal.shows("pause"));
  terminal.press({"s", "w"});
  ASSERT_TRUE(terminal.shows("blocked +signal"));
  terminal.press({"W"});
  EXPECT_TRUE(terminal.shows("state running"));
}

TEST(WallOptions, SayWhatDoesNotGoWithIt) {
  NEEDS(sampling());
  for (const auto& [arguments, message] :
       {std::pair(Arguments{"-e", "page-faults"}, "leave out -e"),
        {{"--call-graph", "fp"}, "leave out --call-graph"},
        {{"--no-inherit"}, "all the threads"}}) {
    const Outcome outcome =
        run_hotline(Arguments{"record", "--wall"} + arguments + Arguments{"--", "true"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(SwitchEvents, AreStoredOnlyWhenAskedFor) {
  NEEDS(sampling());
  NEEDS(program("perf"));
  const TempDir folder;
  const auto records_with = [&](const Arguments& options) {
    output_of(
        Arguments{hotline_program(), "record", "-N"} + options + Arguments{"--", "sleep", "0.1"},
        {folder.path()});
    return output_of({"perf", "script", "--show-switch-events"}, {folder.path()});
  };
  EXPECT_THAT(records_with({"--switch-events"}), HasSubstr("PERF_RECORD_SWITCH OUT"));
  EXPECT_THAT(records_with({"--off-cpu"}),
              testing::AllOf(HasSubstr("wall-clock"), testing::Not(HasSubstr("SWITCH"))));
}

}  // namespace hotline::test::wall
