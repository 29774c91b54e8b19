// Each view, in the real program, under random keys and window sizes. A failure names its seed.

#include <random>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "faults/emulator.h"
#include "faults/targets.h"
#include "support/known_profile.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::faults::random_keys {

enum class Input { stacks, flat_events, memory, two_recordings, running_program, contention };

struct View {
  std::string name;
  Input input;
  Arguments command;
  std::string first_text;  // What shows that there is data.
  std::string keys;        // What leads to the view from there,
  std::string text;        // and what shows that it is open. A message may cover the key hints.
};

std::ostream& operator<<(std::ostream& stream, const View& view) { return stream << view.name; }

std::vector<View> all_views() {
  const Arguments top{"top", "-e", "cpu-clock", "-F", "500", "-d", "0.05"};
  const Arguments c2c_top{"c2c", "top", "--source", "timer", "-d", "0.1"};
  return {
      {"Report", Input::flat_events, {"report"}, "heavy"},
      {"ReportWithCallers", Input::stacks, {"report"}, "heavy"},
      {"Hierarchy", Input::stacks, {"report", "--hierarchy"}, "shop"},
      {"Callers", Input::stacks, {"report"}, "heavy", "c", "previous"},
      {"FlameGraph", Input::stacks, {"report"}, "heavy", "g", "Flame graph"},
      // From the list, because Enter on a `ret` leaves the function, and would end `annotate`.
      {"Annotate", Input::flat_events, {"report"}, "heavy", "a", "jumps"},
      {"Source", Input::stacks, {"report", "--no-children"}, "heavy", "av", "jumps"},
      {"Diff", Input::two_recordings, {"diff"}, "heavy"},
      {"C2cReport", Input::memory, {"c2c", "report"}, "SHARING"},
      {"C2cLine", Input::memory, {"c2c", "report"}, "SHARING", "d", "callers"},
      {"Top", Input::running_program, top, "share_of"},
      {"TopWithCallers", Input::running_program, top + Arguments{"-g"}, "share_of"},
      {"TopFlameGraph", Input::running_program, top + Arguments{"-g"}, "share_of", "g",
       "Flame graph"},
      {"TopAnnotation", Input::running_program, top, "share_of", "a", "jumps"},
      {"TopPlain", Input::running_program, top + Arguments{"--stdio"}, "settle"},
      {"C2cTop", Input::contention, c2c_top, "SHARING"},
  };
}

std::string write_memory_recording(const std::string& path) {
  RecordingBuilder recording;
  recording.add_event("cpu/mem-loads,ldlat=30/P", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
                                                      PERF_SAMPLE_WEIGHT | PERF_SAMPLE_CALLCHAIN);
  const MappedBinary binary = recording.map_binary(100, build_program("access_patterns.c"));
  constexpr u64 hit_modified =
      PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM);
  constexpr u64 store = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1);
  for (int line = 0; line < 12; ++line) {
    for (const int thread : {0, 1}) {
      for (const bool stores : {false, true}) {
        recording.add(
            {.tid = 101 + thread,
             .ip = binary.address_of(stores ? "store_left" : "load_right"),
             .callers = {binary.address_of("main") + 2},
             .cpu = thread,
             .data_address = binary.address_of("pair") + 64 * line + thread * (line % 3) * 8,
             .data_source = stores ? store : hit_modified,
             .weight = 100,
             .count = 30 - line});
      }
    }
  }
  return recording.write(path);
}

// Any key but those that quit or suspend, and bytes that no key sends.
std::string random_key(std::mt19937& random) {
  static const std::vector<Arguments> kinds{
      {"\x1bOA", "\x1bOB", "\x1bOB", "\x1bOC", "\x1bOD", "\x1bOH", "\x1bOF", "\x1b[5~", "\x1b[6~"},
      {"\r", "\r", "\t", "\x1b[Z", "\x7f", " ", "\x1b", "\x0c", "\x15", "\x1bOP"},
      {"é", "漢", "😀", "e\xcc\x81", "\xff", "\xc3", std::string(1, '\0'), "\x1b[1;5C", "\x1b[99",
       "-1\r", "1e999\r", "nan\r", "sym,srcline\r", "heavy\r", "\x1b[200~text\x1b[201~"}};
  const size_t kind = random() % 10;
  if (kind < 5) return kinds[kind / 2][random() % kinds[kind / 2].size()];
  const char letter = static_cast<char>(kind < 8 ? 'a' + random() % 26 : '!' + random() % 94);
  return letter == 'q' || letter == 'Q' ? "/" : std::string(1, letter);
}

class RandomKeys : public testing::TestWithParam<View> {
 protected:
  void SetUp() override {
    const Input input = GetParam().input;
    if (input == Input::running_program || input == Input::contention) NEEDS(sampling());
    if (input == Input::contention) NEEDS(two_cpus());
  }

  Arguments input() {
    switch (GetParam().input) {
      case Input::stacks:
        return known_.emplace(KnownProfileOptions{.stacks = true, .page_faults = true}).input();
      case Input::flat_events:
        return known_.emplace(KnownProfileOptions{.page_faults = true, .grouped = true}).input();
      case Input::memory:
        return {"-i", write_memory_recording(folder_ / "c2c.data")};
      case Input::two_recordings:
        return {known_.emplace(KnownProfileOptions{.stacks = true}).path(),
                other_.emplace(KnownProfileOptions{.stacks = true, .page_faults = true}).path()};
      // It ends in some rounds, and outlasts others.
      case Input::running_program:
        return {"--", build_program("ledger.cpp"), "1"};
      case Input::contention:
        return {"--", build_program("sharing/atomics.cpp"), "60000", "pinned"};
    }
    return {};
  }

  void play(int rounds, int steps) {
    const Arguments command = hotline_with(GetParam().command + input());
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      // 0 unless --gtest_shuffle is given.
      const int offset =
          GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
      play_round(command, fmt::format("{} {} {}", GetParam().name, offset, round), steps);
    }
  }

 private:
  static void play_round(const Arguments& command, const std::string& seed, int steps) {
    SCOPED_TRACE("seed: " + seed);
    std::seed_seq letters(seed.begin(), seed.end());
    std::mt19937 random(letters);
    Emulator emulator(command,
                      {.environment = {random() % 4 == 0 ? "LC_ALL=C" : "LC_ALL=C.UTF-8"}});
    ASSERT_TRUE(emulator.writes(GetParam().first_text));
    emulator.send(GetParam().keys);
    ASSERT_TRUE(emulator.writes(GetParam().text));

    std::string history;
    for (int step = 0; step < steps && emulator.is_running(); ++step) {
      if (random() % 8 == 0) {
        const bool tiny = random() % 2 == 0;
        const auto columns = static_cast<int>(1 + random() % (tiny ? 12 : 250));
        const auto rows = static_cast<int>(1 + random() % (tiny ? 8 : 60));
        history += fmt::format("{}x{} ", columns, rows);
        emulator.resize(columns, rows);
      }
      const std::string key = random_key(random);
      history += testing::PrintToString(key) + " ";
      emulator.send(key);
    }
    const bool survived = emulator.is_running();
    // Out of any prompt, and then out of the program.
    eventually([&] {
      for (const char* key : {"\x15", "\r", "\x1b", "Q"}) emulator.send(key);
      return !emulator.is_running();
    });
    const int status = emulator.process().wait().status;
    const std::string output = emulator.output();
    ASSERT_TRUE(survived && status == 0)
        << "status " << status << " after " << history << "\n"
        << output.substr(output.size() - std::min<size_t>(output.size(), 6000));
    // What the standard library throws in the background is shown, and not fatal.
    for (const char* text : {"_M_range_check", "bad optional", "bad_alloc", "basic_string::"}) {
      EXPECT_EQ(output.find(text), std::string::npos) << text << " after " << history;
    }
  }

  TempDir folder_;
  std::optional<KnownProfile> known_;
  std::optional<KnownProfile> other_;
};

class SoloRandomKeys : public RandomKeys {};
class SlowRandomKeys : public RandomKeys {};

TEST_P(SoloRandomKeys, NeverCrashAView) { play(1, 100); }
TEST_P(SlowRandomKeys, NeverCrashAView) { play(8, 250); }

// A prefix would come before the suite's name, which must start with Solo or Slow.
INSTANTIATE_TEST_SUITE_P(, SoloRandomKeys, testing::ValuesIn(all_views()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, SlowRandomKeys, testing::ValuesIn(all_views()),
                         testing::PrintToStringParamName());

}  // namespace hotline::test::faults::random_keys
