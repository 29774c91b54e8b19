// Runs that are made up sample by sample, so that every figure is known.

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/terminal.h"

namespace hotline::test::made_up_runs {

using nlohmann::json;
using testing::HasSubstr;

constexpr u64 millisecond = 1'000'000;
constexpr u64 start = 1'000'100'000;  // Just after the builder's first records.

class MadeUpRun : public testing::Test {
 protected:
  // Each thread is sampled every millisecond, unless `function` gives no name.
  void make(int milliseconds, int threads, const std::function<std::string(int, int)>& function) {
    recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
    for (int thread = 0; thread < threads; ++thread)
      recording.add_thread(100, 100 + thread, "server");
    const MappedBinary binary = recording.map_binary(100, build_program("planted_bursts.c"));
    std::map<std::string, u64> addresses;
    for (const char* name : {"main", "parse", "reply", "compact"})
      addresses[name] = binary.address_of(name);
    for (int now = 0; now < milliseconds; ++now) {
      for (int thread = 0; thread < threads; ++thread) {
        const std::string name = function(now, thread);
        if (name.empty()) continue;
        recording.add({.tid = 100 + thread,
                       .ip = addresses[name],
                       .callers = {addresses["main"] + 8},
                       .period = millisecond,
                       .time = start + now * millisecond + thread});
      }
    }
    recording.write(path);
  }

  static std::string steady(int now) { return now % 10 < 7 ? "parse" : "reply"; }

  // From 1.00 to 1.18 s, and every two seconds from then on.
  void make_bursts() {
    make(8000, 1, [](int now, int) { return (now + 1000) % 2000 < 180 ? "compact" : steady(now); });
  }

  json output(const Arguments& arguments) {
    return json::parse(output_of(Arguments{hotline_program()} + arguments +
                                 Arguments{"-i", path, "--format", "json"}));
  }

  Arguments browser() { return {hotline_program(), "report", "-i", path}; }

  // Columns and rows count from 0.
  static void click(const Terminal& terminal, int x, int y, int button = 0) {
    terminal.type(fmt::format("\x1b[<{};{};{}M", button, x + 1, y + 1));
  }

  static int row_with(const Terminal& terminal, const std::string& pattern) {
    const std::string screen = terminal.screen();
    return static_cast<int>(
        std::ranges::count(screen.substr(0, screen.find(terminal.line_with(pattern))), '\n'));
  }

  TempDir folder;
  std::string path = folder / "perf.data";
  RecordingBuilder recording;
};

TEST_F(MadeUpRun, BurstsAreNamedWithTheirLengthAndInterval) {
  make_bursts();
  const json bursts = output({"timeline"})["bursts"];
  ASSERT_EQ(bursts.size(), 1) << bursts;
  EXPECT_EQ(bursts[0]["function"], "compact");
  EXPECT_EQ(bursts[0]["count"], 4);
  EXPECT_NEAR(bursts[0]["mean_seconds"], 0.18, 0.002);
  EXPECT_NEAR(bursts[0]["interval_seconds"], 2, 0.002);
  EXPECT_THAT(output_of({hotline_program(), "timeline", "-i", path}),
              testing::ContainsRegex("compact: 4 bursts of 1(79|80) ms, every 2.0 s"));

  const json rows = output(
      {"report", "--no-children", "--time", bursts[0]["ranges"][1]["time"]})["tables"][0]["rows"];
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["samples"], 180);
}

TEST_F(MadeUpRun, ASteadyRunHasNoFindings) {
  u32 random = 1;
  make(8000, 4, [&](int, int) {
    random = random * 1664525 + 1013904223;
    return random >> 28 == 0 ? "compact" : steady(static_cast<int>(random >> 16));
  });
  const json found = output({"timeline"});
  for (const char* kind : {"bursts", "stalls", "serial_phases"})
    EXPECT_EQ(found.at(kind), json::array()) << kind;
}

TEST_F(MadeUpRun, ABurstThatLosesItsCpuForAWhileIsStillOne) {
  make(8000, 1, [](int now, int) {
    const int phase = (now + 1000) % 2000;
    return phase >= 240 ? steady(now) : phase / 60 == 1 ? "" : "compact";
  });
  EXPECT_EQ(output({"timeline"})["bursts"].at(0)["count"], 4);
}

TEST_F(MadeUpRun, APhaseWithABreakIsNoPairOfBursts) {
  make(8000, 1,
       [](int now, int) { return now < 1500 && now / 100 != 1 ? "compact" : steady(now); });
  EXPECT_EQ(output({"timeline"})["bursts"], json::array());
}

TEST_F(MadeUpRun, AStageOfAPipelineHasNoBursts) {
  std::minstd_rand random;
  bool has_input = false;
  make(8000, 1, [&](int now, int) {
    if (now % 50 == 0) has_input = random() % 4 == 0;
    return has_input ? "parse" : "";
  });
  EXPECT_EQ(output({"timeline"})["bursts"], json::array());
}

TEST_F(MadeUpRun, StallsAreFound) {
  make(6000, 1, [](int now, int) { return (now + 500) % 1000 < 200 ? "" : steady(now); });
  const json found = output({"timeline"});
  ASSERT_EQ(found["stalls"].size(), 1) << found;
  EXPECT_EQ(found["stalls"][0]["count"], 6);
  EXPECT_NEAR(found["stalls"][0]["mean_seconds"], 0.2, 0.003);
  EXPECT_EQ(found["bursts"], json::array());
}

// Four threads work for two seconds, and then one for two more.
TEST_F(MadeUpRun, ASerialPhaseIsFoundAndHasItsShareOfTheLatency) {
  make(4000, 4, [](int now, int thread) {
    return now < 2000 ? "parse" : thread == 0 ? "compact" : "";
  });
  const json phases = output({"timeline"})["serial_phases"];
  ASSERT_EQ(phases.size(), 1);
  EXPECT_EQ(phases[0]["function"], "compact");
  EXPECT_NEAR(phases[0]["mean_seconds"], 2, 0.1);

  const auto share_of_compact = [&](const Arguments& more) {
    const json rows =
        output(Arguments{"report", "--no-children", "-S", "compact"} + more)["tables"][0]["rows"];
    return rows[0]["percent"].get<double>();
  };
  EXPECT_NEAR(share_of_compact({}), 20, 0.01);
  EXPECT_NEAR(share_of_compact({"--latency"}), 50, 1);
}

using SlowMadeUpRun = MadeUpRun;

// No two samples of a thread within 8 ms are alike, so the timeline overflows.
TEST_F(SlowMadeUpRun, LatencyWeighsEverySampleOfALongRun) {
  constexpr u64 threads = 64;
  constexpr u64 busy_milliseconds = 33'000;
  constexpr u64 serial_milliseconds = 11'000;
  recording.map(100, 0x1000, 0x1000, "/parallel");
  recording.map(100, 0x2000, 0x1000, "/serial");
  for (u64 now = 0; now < serial_milliseconds + busy_milliseconds; ++now) {
    const bool is_serial = now < serial_milliseconds;
    for (u64 thread = 0; thread < (is_serial ? 1 : threads); ++thread) {
      recording.add({.tid = static_cast<i32>(100 + thread),
                     .ip = (is_serial ? 0x2000 : 0x1000) + now % 9,
                     .period = millisecond,
                     .time = start + now * millisecond + thread});
    }
  }
  recording.write(path);
  const json report = output({"report", "--latency", "-s", "dso"});
  const json serial = report["tables"][0]["rows"][1];
  EXPECT_EQ(serial["samples"], serial_milliseconds);
  EXPECT_NEAR(serial["percent"].get<double>(), 25, 0.25);
  EXPECT_THAT(report.dump(), HasSubstr("counts the running threads over"));
}

TEST_F(MadeUpRun, TheTimeKeyCountsByQuantumInOrder) {
  make(1000, 1, [](int, int) { return "parse"; });
  EXPECT_THAT(
      output_of({hotline_program(), "report", "-i", path, "-q", "-g", "none", "--no-children", "-F",
                 "time,sample", "-t", ",", "--time-quantum", "400ms"}),
      testing::MatchesRegex("0.800000, 200 *\n1.200000, 400 *\n1.600000, 400\\s*"));
  const Outcome refused = run_hotline({"report", "-i", path, "--time-quantum", "soon"});
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, HasSubstr("such as 10ms"));
}

TEST_F(MadeUpRun, WhatNeedsTimesRefusesSamplesWithoutThem) {
  recording.add_event("cpu-clock");
  recording.run.events.front().attr.sample_type &= ~u64{PERF_SAMPLE_TIME};
  recording.add({.ip = 0x1000});
  recording.write(path);
  for (const Arguments& command : {Arguments{"timeline"}, Arguments{"report", "--latency"},
                                   Arguments{"report", "-s", "time"}}) {
    const Outcome refused = run_hotline(command + Arguments{"-i", path});
    EXPECT_NE(refused.status, 0);
    EXPECT_THAT(refused.err, HasSubstr("the cpu-clock samples of " + path + " have no times"));
  }
}

TEST_F(MadeUpRun, ATimeThatSelectsNothingGivesTheValidRange) {
  make(1000, 1, [](int, int) { return "parse"; });
  EXPECT_THAT(run_hotline({"report", "-i", path, "--time", "0.1,0.2"}).err,
              HasSubstr("--time 1.000100000,1.999100000"));
  EXPECT_EQ(output({"report", "--no-children", "--time",
                    "1.000100000,1.999100000"})["tables"][0]["rows"][0]["samples"],
            1000);
}

TEST_F(MadeUpRun, TheBrowserTellsOfABurstAndEveryViewShowsItsRange) {
  make_bursts();
  const Terminal terminal(browser());
  ASSERT_TRUE(terminal.shows("T shows when: compact: 4 bursts"));
  terminal.press({"T"});
  ASSERT_TRUE(terminal.shows("1  compact: 4 bursts"));
  terminal.press({"n", "n", "Enter"});
  ASSERT_TRUE(terminal.shows("Only 3.00. to 3.1[78]. s"));
  ASSERT_TRUE(terminal.shows("100.00% +100.00% .* compact"));
  EXPECT_TRUE(terminal.shows("180 samples"));
  terminal.press({"g"});
  ASSERT_TRUE(terminal.shows("Flame graph"));
  EXPECT_TRUE(terminal.shows("180 samples"));
  EXPECT_EQ(terminal.line_with("parse"), "");
  terminal.press({"q", "Escape"});
  EXPECT_TRUE(terminal.shows("8,000 samples"));
}

TEST_F(MadeUpRun, ARangeThatIsDraggedHasTheFiguresOfReportTime) {
  make_bursts();
  const Terminal terminal(browser());
  ASSERT_TRUE(terminal.shows("parse"));
  EXPECT_EQ(terminal.query("#{mouse_button_flag}"), "1");
  terminal.press({"T"});
  ASSERT_TRUE(terminal.shows("100 server"));
  const int lane = row_with(terminal, "100 server");
  click(terminal, 34, lane);
  click(terminal, 41, lane, 32);
  ASSERT_TRUE(terminal.shows("Selected 0.8.. to 1.5.. s"));
  terminal.press({"Enter"});
  ASSERT_TRUE(terminal.shows("--time"));
  const std::string banner = terminal.line_with("--time");
  const json rows = output({"report", "--no-children", "--time",
                            banner.substr(banner.rfind(' ') + 1)})["tables"][0]["rows"];
  ASSERT_EQ(rows.size(), 3);
  for (const json& row : rows) {
    EXPECT_TRUE(terminal.shows(fmt::format(" {:.2f}% .* {}", row["percent"].get<double>(),
                                           row["symbol"].get<std::string>())));
  }
  terminal.press({"Q"});
  ASSERT_TRUE(terminal.shows("exit 0"));
  EXPECT_EQ(terminal.query("#{mouse_button_flag}"), "0");
}

TEST_F(MadeUpRun, TwoRangesAreCompared) {
  make_bursts();
  const Terminal terminal(browser());
  ASSERT_TRUE(terminal.shows("parse"));
  terminal.press({"T"});
  ASSERT_TRUE(terminal.shows("100 server"));
  terminal.press({"Home", "Space", "Right", "Right", "Right", "Space", "d"});
  ASSERT_TRUE(terminal.shows("select a second range"));
  terminal.press({"1", "d"});
  ASSERT_TRUE(terminal.shows("hotline diff"));
  ASSERT_TRUE(terminal.shows("compact"));
  EXPECT_LT(row_with(terminal, " compact"), row_with(terminal, " parse"));
  terminal.press({"a"});
  EXPECT_TRUE(terminal.shows("720 samples"));
  terminal.press({"q", "q", "q"});
  EXPECT_TRUE(terminal.shows("8,000 samples"));
}

TEST_F(MadeUpRun, ZoomsDownToTenMillisecondsAtAnySize) {
  make_bursts();
  const Terminal terminal(browser());
  ASSERT_TRUE(terminal.shows("parse"));
  terminal.press({"T"});
  ASSERT_TRUE(terminal.shows("Timeline  0.000 to 7.999 s"));
  terminal.type("++++++++++++");
  ASSERT_TRUE(terminal.shows("Timeline  0.000 to 0.010 s"));
  terminal.press({"End"});
  ASSERT_TRUE(terminal.shows("Timeline  7.989 to 7.999 s"));
  terminal.resize(4, 3);
  terminal.type("zpm1nl<>0");
  terminal.resize(80, 24);
  EXPECT_TRUE(terminal.shows("Timeline  0.000 to 7.999 s"));
}

TEST_F(MadeUpRun, TheMouseWorksInTheListAndTheFlameGraph) {
  make_bursts();
  const Terminal terminal(browser());
  ASSERT_TRUE(terminal.shows("% .* reply"));
  click(terminal, 50, row_with(terminal, "% .* reply"));
  terminal.press({"g"});
  ASSERT_TRUE(terminal.shows("▶reply"));
  const int level = row_with(terminal, "▶reply");
  click(terminal, 40, level);
  ASSERT_TRUE(terminal.shows("▶parse"));
  click(terminal, 40, level);
  EXPECT_TRUE(terminal.shows("zoomed"));
}

}  // namespace hotline::test::made_up_runs
