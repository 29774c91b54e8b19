#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::diff::contention {

using nlohmann::json;
using testing::ContainsRegex;

constexpr u64 hitm_load = PERF_MEM_OP_LOAD |
                          (PERF_MEM_LVL_HIT | PERF_MEM_LVL_L3) << PERF_MEM_LVL_SHIFT |
                          u64{PERF_MEM_SNOOP_HITM} << PERF_MEM_SNOOP_SHIFT;
constexpr u64 cached_store = PERF_MEM_OP_STORE | (PERF_MEM_LVL_HIT | PERF_MEM_LVL_L1)
                                                     << PERF_MEM_LVL_SHIFT;

// Hardware samples of access_patterns.c. The old recording has its `pair` falsely shared. Both have
// a line on the heap, at different addresses, and the new one has another that is used elsewhere.
class ContentionDiff : public testing::Test {
 protected:
  std::string record(bool fixed) const {
    RecordingBuilder recording;
    recording.add_event("cpu/mem-loads,ldlat=30/P",
                        PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT);
    const MappedBinary program = recording.map_binary(100, build_program("access_patterns.c"));
    const auto add = [&](i32 thread, const std::string& side, u64 address, int count) {
      for (const bool stores : {false, true}) {
        recording.add({.tid = 101 + thread,
                       .ip = program.address_of((stores ? "store_" : "load_") + side),
                       .cpu = thread,
                       .data_address = address,
                       .data_source = stores ? cached_store : hitm_load,
                       .weight = 100,
                       .count = count});
      }
    };
    for (const i32 thread : {0, 1}) {
      if (!fixed)
        add(thread, thread == 0 ? "left" : "right", program.address_of("pair") + 8UL * thread, 30);
      add(thread, "right", fixed ? 0x6000'0018 : 0x5000'0018, 10);
      if (fixed) add(thread, "left", 0x7000'0000, 30);
    }
    return recording.write(folder_ / (fixed ? "new" : "old"));
  }

  TempDir folder_;
  Arguments command_{hotline_program(), "diff", record(false), record(true)};
};

TEST_F(ContentionDiff, SaysWhatAppearedStayedAndWentAway) {
  const json document = json::parse(output_of(command_ + Arguments{"--format", "json"}));
  EXPECT_EQ(document["key"], "cacheline");
  EXPECT_EQ(document["old"]["false_percent"], 75);
  const json& lines = document["lines"];
  ASSERT_EQ(lines.size(), 3) << lines.dump(1);
  EXPECT_EQ(lines[0]["status"], "appeared");
  EXPECT_EQ(lines[1]["status"], "stayed");
  EXPECT_EQ(lines[1]["old"]["addresses"], json{"0x50000000"});
  EXPECT_EQ(lines[1]["new"]["addresses"], json{"0x60000000"});
  EXPECT_EQ(lines[1]["percent_is_noise"], true);
  EXPECT_EQ(lines[2]["status"], "gone");
  EXPECT_EQ(lines[2]["percent_is_noise"], false);
  EXPECT_THAT(output_of(command_),
              ContainsRegex("gone +75.00% +- +-75.00 +false +Pair::left, Pair::right"));
}

TEST_F(ContentionDiff, ComparesFunctionsIfAsked) {
  EXPECT_THAT(output_of(command_ + Arguments{"-s", "symbol"}),
              ContainsRegex("access_patterns +load_left"));
}

TEST_F(ContentionDiff, TheTerminalShowsBothPictures) {
  const Terminal terminal(command_);
  ASSERT_TRUE(terminal.shows("Old +not contended"));
  terminal.press({"End", "Enter"});
  ASSERT_TRUE(terminal.shows("Old and new"));
  EXPECT_TRUE(terminal.shows("FALSE SHARING"));
  EXPECT_TRUE(terminal.shows("New +not contended"));
}

TEST(SoloContentionDiff, PaddingMakesARealLineGoAway) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  const TempDir folder;
  for (const std::string version : {"PACKED", "PADDED"}) {
    const std::string program =
        build_program("sharing/atomics.cpp", {.flags = {"-O2", "-g", "-pthread", "-D" + version}});
    output_of({hotline_program(), "c2c", "record", "--source", "timer", "-o", folder / version,
               "--", program, "1000", "pinned"});
  }
  const auto lines = [&](const char* one, const char* other) {
    return json::parse(output_of(
        {hotline_program(), "diff", "--format", "json", folder / one, folder / other}))["lines"];
  };
  const json fixed = lines("PACKED", "PADDED");
  ASSERT_EQ(fixed.size(), 1) << fixed;
  EXPECT_EQ(fixed[0]["status"], "gone");
  EXPECT_EQ(fixed[0]["old"]["verdict"], "false");
  EXPECT_EQ(lines("PADDED", "PACKED")[0]["status"], "appeared");
  EXPECT_EQ(lines("PACKED", "PACKED")[0]["status"], "stayed");
}

}  // namespace hotline::test::diff::contention
