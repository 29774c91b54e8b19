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
  Times record(const std::string& program, const std::string& mode, bool unprivileged = true) {
    const Outcome outcome = run_hotline(
        {"record", "--wall", "-o", recording_, "--buildid-dir", cache_, "--", program, mode},
        {.unprivileged = unprivileged});
    notices_ = outcome.err;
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
  std::string notices_;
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
                                          {"mutex mutex", "in_mutex"}}) {
      const auto wait = waits.lower_bound(start);
      ASSERT_TRUE(wait != waits.end() && wait->first.starts_with(start)) << start;
      EXPECT_NEAR(wait->second / own.at(function), 1, 0.1) << start;
    }
  }
}

TEST_F(SoloWall, ConditionsSocketsAndFilesAreNamed) {
  NEEDS(no_sanitizer());
  const Times own = record(waiting_program(), "more");
  Times measured = times_by("symbol");
  // Part of an fsync runs in the kernel, where this user cannot sample.
  measured["in_fsync"] += measured["[running, not sampled]"];
  for (const char* function : {"in_condition", "in_tcp", "in_poll", "in_fsync"}) {
    EXPECT_NEAR(100 * (measured[function] - own.at(function)) / own.at("all"), 0, 3) << function;
  }
  using testing::MatchesRegex;
  EXPECT_THAT(times_by("wait"),
              testing::IsSupersetOf({testing::Key(MatchesRegex("condition condition")),
                                     testing::Key(MatchesRegex("read socket to 127.0.0.1:[0-9]+")),
                                     testing::Key(MatchesRegex("poll socket to known.socket"))}));
  const auto folded = [&](const Arguments& more) {
    return output_of(Arguments{hotline_program(), "export", "-f", "-i", recording_, "--format",
                               "folded", "--buildid-dir", cache_} +
                     more);
  };
  EXPECT_THAT(folded({}), ContainsRegex(";in_tcp;[^\n]*;\\[read socket to …:[0-9]+\\] [0-9]+\n"));
  EXPECT_THAT(folded({"--no-redact"}), HasSubstr(";[read socket to 127.0.0.1:"));
}

TEST_F(SoloWall, AProcessThatMayNotBeReadHasTrueLengthsAndANotice) {
  NEEDS(no_sanitizer());
  const Times own = record(waiting_program(), "hidden");
  EXPECT_THAT(notices_, HasSubstr("true lengths but no stacks"));
  EXPECT_NEAR(times_by("symbol")["[blocked, stack not seen]"] / own.at("in_sleep"), 1, 0.03);
}

class SlowWall : public SoloWall {};

TEST_F(SlowWall, AWaitOfTenSecondsHasItsLength) {
  expect_own_shares(record(waiting_program(), "long"));
}

TEST_F(SlowWall, WithMoreRightsWaitsOfMicrosecondsHaveTheirStacks) {
  NEEDS(kernel_sampling());
  NEEDS(two_cpus());
  const Times own = record(waiting_program(), "brief", false);
  Times waiting = times_by("symbol", {"--state", "waiting"});
  EXPECT_LT(waiting["[blocked, stack not seen]"], 0.03 * waiting["main"]);
  // The program's clock also counts the time that its calls run, so only proportions compare.
  const auto quick_percent = [](const Times& times) {
    const double quick = times.at("in_quick_answer");
    return 100 * quick / (quick + times.at("in_slower_answer"));
  };
  EXPECT_NEAR(quick_percent(waiting), quick_percent(own), 3);
}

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

TEST_F(SoloWall, OneThreadCanBeChosenAndItsNeighboursAreLeftOut) {
  const Subprocess target({waiting_program(), "kinds"});
  ASSERT_TRUE(eventually([&] { return capture::threads_of(target.pid()).size() == 2; }));
  output_of({hotline_program(), "record", "--wall", "-o", recording_, "-t",
             std::to_string(target.pid()), "--", "sleep", "0.8"});
  const std::string threads =
      output_of({hotline_program(), "report", "-i", recording_, "-s", "comm", "-g", "none"});
  EXPECT_THAT(threads, HasSubstr("100.00%  known_waits"));
  EXPECT_THAT(threads, testing::Not(HasSubstr("  other")));
}

TEST_F(SoloWall, ACpuProfileOfAWaitingProgramSaysSoAndHasTheElapsedTime) {
  const Outcome recorded =
      run_hotline({"record", "-N", "-o", recording_, "--", waiting_program(), "kinds"});
  EXPECT_THAT(recorded.err, ContainsRegex("mostly waiting.*--wall"));
  const Outcome report = run_hotline({"report", "-i", recording_});
  EXPECT_THAT(report.err, ContainsRegex("mostly waiting.*--wall"));
  EXPECT_THAT(report.out,
              ContainsRegex("# Time: 1\\.[789][0-9] s elapsed, [23][0-9]{2} ms of CPU"));
  EXPECT_THAT(run_hotline({"diff", recording_, recording_}).out,
              ContainsRegex("Elapsed: 1\\.[789][0-9] s, then"));
  EXPECT_THAT(run_hotline({"record", "-N", "-o", recording_, "--", waiting_program(), "crowd"}).err,
              HasSubstr("mostly waiting"));
  EXPECT_THAT(run_hotline({"record", "-N", "-o", recording_, "--", "timeout", "1", "sh", "-c",
                           "while :; do :; done"})
                  .err,
              testing::Not(HasSubstr("waiting")));
}

TEST_F(SoloWall, TopShowsAWaitAsItGoesOnAndAKeyChoosesTheState) {
  NEEDS(program("tmux"));
  const Terminal terminal(
      {hotline_program(), "top", "--wall", "-d", "0.2", "--", waiting_program(), "parked"});
  ASSERT_TRUE(terminal.shows("% .*signal .* in_parking"));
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
        {{"--all-kernel"}, "its own event"}}) {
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
