// Five profilers on one restless target, for a minute or for HOTLINE_ENDURANCE_SECONDS.

#include <csignal>
#include <filesystem>
#include <ranges>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "capture/system/system_files.h"
#include "faults/emulator.h"
#include "faults/record_census.h"
#include "faults/targets.h"
#include "support/requirements.h"

namespace hotline::test::faults::endurance {

// Readings of one process, a second apart.
struct Gauge {
  std::string name;
  int pid = 0;
  long descriptors_in_burst = 0;
  long history_kb = 0;  // What a timeline may come to hold, which takes minutes to fill.
  std::vector<long> memory_kb;
  std::vector<long> descriptors;

  void read() {
    memory_kb.push_back(capture::status_number(pid, "RssAnon").value_or(0));
    descriptors.push_back(std::ssize(capture::names_in(fmt::format("/proc/{}/fd", pid))));
  }

  // One figure for each quarter of the run but the first, which is for warming up.
  static std::array<long, 3> by_quarter(std::span<const long> readings, auto choose) {
    const size_t quarter = readings.size() / 4;
    const auto figure = [&](size_t index) {
      return choose(readings.subspan(index * quarter, quarter));
    };
    return {figure(1), figure(2), figure(3)};
  }

  // A hundred bytes kept for each thread would fail this in ten minutes, and a descriptor for each
  // hundredth process in one. Only some readings meet a burst, so a leak shows in the lowest.
  void check() const {
    const auto memory = by_quarter(memory_kb, std::ranges::max);
    const auto fewest = by_quarter(descriptors, std::ranges::min);
    const long most = std::ranges::max(by_quarter(descriptors, std::ranges::max));
    fmt::print("{:14} in the last three quarters: at most {} KB, {} descriptors rising to {}\n",
               name, fmt::join(memory, " "), fmt::join(fewest, " "), most);
    EXPECT_GT(memory_kb.back(), 0) << name << " has ended";
    EXPECT_LT(memory[2], memory[0] + 12'000 + history_kb) << name;
    EXPECT_LT(fewest[2], fewest[0] + 8) << name;
    EXPECT_LT(most, fewest[0] + 8 + descriptors_in_burst) << name;
  }
};

int seconds_to_endure() {
  const char* chosen = std::getenv("HOTLINE_ENDURANCE_SECONDS");
  return chosen != nullptr ? std::stoi(chosen) : 60;
}

// The two libraries take turns at one address, and each has a caller of its own.
void check_library_names(const std::string& recording) {
  const std::string frames = output_of(hotline_with({"script", "-F", "ip,sym", "-i", recording}));
  std::map<std::string, long> calls;
  std::string_view callee;
  for (std::string_view rest = frames; !rest.empty();) {
    std::string_view line = take_line(rest);
    take_word(line);
    if (callee.ends_with("_plugin")) ++calls[fmt::format("{} {}", line, callee)];
    callee = line;
  }
  fmt::print("samples in the libraries: {}\n", fmt::join(std::views::values(calls), " and "));
  EXPECT_THAT(calls, testing::ElementsAre(testing::Key("use_first first_plugin"),
                                          testing::Key("use_second other_plugin")));
}

TEST(SlowEndurance, MemoryAndDescriptorsStayFlatAndLossesAreExact) {
  NEEDS(sampling());
  NEEDS(no_sanitizer());
  const TempDir folder;
  const RunOptions here{folder.path()};
  Subprocess target(with_plugins("churn.c"));
  ASSERT_TRUE(comes_to_say(target, "ready"));
  const auto watching = [&](const Arguments& command) {
    return hotline_with(command + Arguments{"-p", std::to_string(target.pid())});
  };
  const Arguments each_fault{"record", "-N", "-z", "-e", "faults:u", "-c", "1"};
  Emulator top(watching({"top", "-g", "-d", "0.25"}));
  Subprocess plain_top(watching({"top", "-g", "--stdio", "-d", "0.25"}));
  Emulator c2c_top(watching({"c2c", "top", "-d", "0.25"}));
  Subprocess stacks(watching({"record", "-g", "-z", "-F", "2000", "-o", "stacks"}), here);
  Subprocess whole(watching(each_fault + Arguments{"-m", "4M", "-o", "whole"}), here);
  Subprocess lossy(watching(each_fault + Arguments{"-m", "2", "-o", "lossy"}), here);
  ASSERT_TRUE(top.writes("samples/s") && c2c_top.writes("live"));
  for (const char* name : {"stacks", "whole", "lossy"}) {
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / name); }));
  }

  constexpr long watchpoints = 32;  // Four words in each of eight threads.
  std::vector<Gauge> gauges{{"top -g", top.process().pid(), 0, 40'000},
                            {"top -g --stdio", plain_top.pid()},
                            {"c2c top", c2c_top.process().pid(), watchpoints},
                            {"record -g", stacks.pid()},
                            {"record", whole.pid()},
                            {"record, lossy", lossy.pid()}};
  target.signal(SIGUSR1);
  for (int second = 0; second < seconds_to_endure(); ++second) {
    lossy.signal(second % 5 == 2 ? SIGSTOP : SIGCONT);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    for (Gauge& gauge : gauges) gauge.read();
  }
  lossy.signal(SIGCONT);
  target.signal(SIGTERM);
  fmt::print("{}", target.wait().out.substr(std::strlen("ready\n")));
  for (const Gauge& gauge : gauges) gauge.check();

  for (Emulator* view : {&top, &c2c_top}) {
    view->send("Q");
    EXPECT_EQ(view->process().wait().status, 0);
  }
  const Outcome with_stacks = stacks.wait();
  const Outcome with_losses = lossy.wait();
  EXPECT_EQ(with_stacks.status + with_losses.status + whole.wait().status, 0);
  const RecordCensus all = take_census(folder / "whole");
  const RecordCensus some = take_census(folder / "lossy");
  fmt::print("records kept and lost: {} and {}; {} and {}, with {} exits made good\n",
             all.from_kernel, all.lost, some.from_kernel, some.lost, some.added_exits);
  EXPECT_GT(some.lost, all.lost);
  EXPECT_EQ(some.from_kernel + some.lost, all.from_kernel + all.lost);
  EXPECT_EQ(losses_told(with_losses.err), some.lost);
  if (losses_told(with_stacks.err) == 0) check_library_names(folder / "stacks");
}

}  // namespace hotline::test::faults::endurance
