#include <gmock/gmock.h>

#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::c2c::data_types {

using testing::ContainsRegex;
using testing::HasSubstr;

class DataTypes : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    output_of({hotline_program(), "c2c", "record", "--source", "timer", "-N", "-o", recording_,
               "--", build_program("heat_by_member.c")});
  }

  TempDir folder_;
  std::string recording_ = folder_ / "perf.data";
};

TEST_F(DataTypes, TheMemberThatMissesTheCacheComesFirstThoughNothingIsShared) {
  const nlohmann::json row =
      nlohmann::json::parse(output_of({hotline_program(), "report", "-i", recording_, "-s",
                                       "type,field", "--format", "json"}))["tables"][0]["rows"][0];
  EXPECT_EQ(row["type"], "Node");
  EXPECT_EQ(row["field"], "Node::next");

  const std::string layout =
      output_of({hotline_program(), "annotate", "-i", recording_, "--data-type=Node"});
  EXPECT_THAT(layout, ContainsRegex("Node .* of sampled time, 80 bytes, 7 in holes"));
  EXPECT_THAT(
      layout,
      ContainsRegex(" 0 +1 +kind +char\n +1 +3 +\\(hole\\)\n +[1-9][0-9]\\.[0-9]% .* 4 +4 +next"));
  EXPECT_THAT(layout, ContainsRegex(
                          "label +char\\[60\\]\n.*cache line 1 starts at 64, in the member above"));
  EXPECT_THAT(run_hotline({"annotate", "-i", recording_, "--data-type=Edge"}).err,
              HasSubstr("no sample is in a structure called 'Edge'"));
}

TEST_F(DataTypes, BothBrowsersOpenTheLayout) {
  NEEDS(program("tmux"));
  for (const Arguments& command : {Arguments{"c2c", "report"}, Arguments{"report"}}) {
    const Terminal terminal(Arguments{hotline_program()} + command + Arguments{"-i", recording_});
    ASSERT_TRUE(terminal.shows("timer samples|walk"));
    terminal.press({"D"});
    ASSERT_TRUE(terminal.shows("80 +Node +next"));
    terminal.press({"Enter"});
    EXPECT_TRUE(terminal.shows("Layout"));
    EXPECT_TRUE(terminal.shows("visits +long int"));
  }
}

TEST(DataKeys, RankHardwareSamplesToo) {
  const TempDir folder;
  const std::string recording =
      write_pair_recording(folder / "perf.data", build_program("access_patterns.c"));
  EXPECT_THAT(output_of({hotline_program(), "report", "-f", "-i", recording, "-s", "type,field",
                         "--stdio"}),
              ContainsRegex("62.50% +Pair +Pair::right\n +37.50% +Pair +Pair::left\n"));
}

TEST(DataKeys, SayWhatToRecord) {
  RecordingBuilder recording;
  recording.add({.ip = 0x1000});
  const TempDir folder;
  for (const Arguments& command :
       {Arguments{"report", "-f", "-i", recording.write(folder / "perf.data"), "-s", "field"},
        Arguments{"top", "-s", "type", "--", "true"}}) {
    const Outcome outcome = run_hotline(command);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("hotline c2c record"));
  }
}

}  // namespace hotline::test::c2c::data_types
