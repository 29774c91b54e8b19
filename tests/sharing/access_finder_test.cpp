#include "sharing/access_finder.h"

#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "session/input.h"
#include "support/programs.h"
#include "support/recording_builder.h"

namespace hotline::sharing::access_finder_test {

// The kernel's numbers.
enum SampledRegister { ax, bx, cx, dx, si, di, bp, sp, flags = 9 };
constexpr u64 zero_flag = 1 << 6;

struct Stop {
  std::string label;
  std::map<SampledRegister, u64> registers;
  u64 watched_word = 0;  // For a watchpoint hit.
  std::vector<u64> stack;
};

class Describer final : public profile::SampleSink {
 public:
  explicit Describer(const binary::ModuleTable& modules) : finder_(modules) {}

  void on_sample(const profile::Sample& sample) override {
    const bool hit = sample.fields.data_address.value != 0;
    const Finding found = hit ? finder_.after_hit(sample) : finder_.after_tick(sample);
    if (found.kind != Finding::Kind::found) {
      descriptions.emplace_back(found.kind == Finding::Kind::no_access ? "none" : "unresolved");
      return;
    }
    descriptions.push_back(fmt::format("{}{} {} at {:#x}", found.reads ? "r" : "",
                                       found.writes ? "w" : "", found.size, found.address.value));
  }

  std::vector<std::string> descriptions;

 private:
  AccessFinder finder_;
};

class AccessFinderTest : public testing::Test {
 protected:
  AccessFinderTest() {
    recording_.add_event("cpu-clock",
                         PERF_SAMPLE_REGS_USER | PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER);
    recording_.run.events[0].attr.sample_stack_user = 64;
    recording_.run.events[0].attr.sample_regs_user = mask;
    binary_.emplace(recording_.map_binary(100, test::build_program("access_patterns.c")));
  }

  // What is found at each stop, with semicolons between.
  std::string found_at(const std::vector<Stop>& stops) {
    for (const Stop& stop : stops) {
      std::array<u64, std::popcount(mask)> values{};
      for (const auto& [number, value] : stop.registers) values[number] = value;
      records::SampleRecord sample;
      sample.pid = sample.tid = 100;
      sample.mode = records::CpuMode::user;
      sample.ip = ProcessAddress(binary_->address_of(stop.label));
      sample.data_address = ProcessAddress(stop.watched_word);
      sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, mask,
                               PackedArray<u64>(std::span<const u64>(values))};
      sample.user_stack = PackedArray<u64>(std::span<const u64>(stop.stack)).bytes();
      recording_.add_record(sample);
    }
    session::Input input({.path = recording_.write(folder_ / "perf.data")}, {},
                         std::make_shared<Notices>());
    Describer describer(*input.modules());
    input.run_quietly({&describer});
    return fmt::format("{}", fmt::join(describer.descriptions, "; "));
  }

  static constexpr u64 mask = 0xff03ff;
  test::TempDir folder_;
  test::RecordingBuilder recording_;
  std::optional<test::MappedBinary> binary_;
};

TEST_F(AccessFinderTest, TakesTheInstructionBeforeAndElseTheSampledOne) {
  EXPECT_EQ(found_at({{"after_update", {{di, 0x1000}}}, {"at_store", {{di, 0x1000}, {cx, 3}}}}),
            "rw 8 at 0x1008; w 16 at 0x1018");
}

TEST_F(AccessFinderTest, RebuildsAnOverwrittenAddressOnlyWhereThatCanBeProved) {
  EXPECT_EQ(found_at({{"after_rebuilt", {{ax, 7}, {bx, 0x1000}, {cx, 0x20}}},
                      {"after_global", {{ax, 7}}},
                      {"after_chase", {{ax, 0x1000}}},
                      {"after_source_gone", {{bx, 0x1000}}},
                      {"after_thread_local", {}}}),
            fmt::format("r 4 at 0x102c; r 2 at {:#x}; unresolved; unresolved; unresolved",
                        binary_->address_of("pair") + 8));
}

TEST_F(AccessFinderTest, ReplaysUnoptimisedCodeFromItsFrame) {
  const std::vector<u64> stack{0, 0, 0x50000, 0};
  EXPECT_EQ(found_at({{"after_from_slot", {{sp, 0x7000}}, 0, stack},
                      {"after_from_argument", {{di, 0x50000}, {si, 0xabcd'ffff'fffe}}},
                      {"after_from_call", {{sp, 0x7000}}, 0, stack},
                      {"after_slot_changed", {{sp, 0x7000}}, 0, stack},
                      {"after_from_slot", {{sp, 0x7000}}}}),
            "r 8 at 0x50008; r 8 at 0x4fff0; r 4 at 0x50018; unresolved; unresolved");
}

TEST_F(AccessFinderTest, LooksThroughABranchToItsCompare) {
  EXPECT_EQ(found_at({{"fused_taken", {{si, 0x1000}, {flags, zero_flag}}},
                      {"fused_not_taken", {{si, 0x1000}}},
                      {"fused_taken", {{si, 0x1000}}}}),
            "r 1 at 0x1010; r 1 at 0x1010; none");
}

TEST_F(AccessFinderTest, BelievesAWriteThatMayHaveBeenSkippedOnlyAfterAWatchpointHit) {
  EXPECT_EQ(found_at({{"after_join", {{di, 0x1000}, {flags, zero_flag}}},
                      {"after_join", {{di, 0x1000}}},
                      {"after_join", {{di, 0x1000}}, 0x2000},
                      {"after_join", {{di, 0x1000}}, 0x1000},
                      {"after_join", {{di, 0x1000}}}}),
            "w 8 at 0x1000; r 8 at 0x1000; unresolved; w 8 at 0x1000; w 8 at 0x1000");
}

TEST_F(AccessFinderTest, TellsALoopsEntryByItsCounter) {
  EXPECT_EQ(
      found_at({{"loop_head", {{di, 0x1000}, {cx, 300}}}, {"loop_head", {{di, 0x1000}, {cx, 12}}}}),
      "rw 8 at 0x1000; none");
}

TEST_F(AccessFinderTest, CountsALoadThatIsStoredBackAsAnUpdate) {
  EXPECT_EQ(found_at({{"after_load", {{di, 0x1000}}}}), "rw 8 at 0x1000");
}

TEST_F(AccessFinderTest, InventsNoAccess) {
  EXPECT_EQ(
      found_at(
          {{"after_call", {}}, {"after_prefetch", {}}, {"after_push", {}}, {"after_disguise", {}}}),
      "none; none; none; none");
}

}  // namespace hotline::sharing::access_finder_test
