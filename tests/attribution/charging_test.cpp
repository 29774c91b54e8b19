// Timer samples count at the instructions that caused them.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "attribution/marked_program.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::attribution::charging_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

MarkedProgram x86_landings(const std::string& event = "cpu-clock", bool with_stacks = false) {
  const BuildOptions build{"x86_64-linux-gnu-gcc", {"-g", "-shared", "-nostdlib"}};
  return {"landings_x86_64.s", build_program("attribution/landings_x86_64.s", build), event,
          with_stacks};
}

TEST(Charging, ADivisionTakesTheSamplesOfWhatRetiredWithIt) {
  MarkedProgram program = x86_landings();
  program.add("after division", 60);
  program.add("multiplication", 30);
  program.add("after multiplication", 10);
  EXPECT_EQ(program.rows("srcline"),
            (SampleCounts{{program.line("division"), 90}, {program.line("multiplication"), 10}}));
  EXPECT_EQ(program.rows("srcline", {"--as-sampled"}),
            (SampleCounts{{program.line("after division"), 60},
                          {program.line("multiplication"), 30},
                          {program.line("after multiplication"), 10}}));
}

TEST(Charging, ADivisionThatIsInterruptedKeepsItsSamples) {
  MarkedProgram program = x86_landings();
  program.add("division", 500);
  EXPECT_GT(program.rows("srcline")[program.line("division")], 490);
}

TEST(Charging, MovesOnlyTheSamplesOfTimers) {
  for (const char* event : {"cycles", "cycles:ppp", "page-faults"}) {
    MarkedProgram program = x86_landings(event);
    program.add("after division", 60);
    EXPECT_EQ(program.rows("srcline"), (SampleCounts{{program.line("after division"), 60}}))
        << event;
  }
}

TEST(Charging, ALoadAtTheHeadOfALoopIsNotTheBranchsFault) {
  MarkedProgram program = x86_landings();
  program.add("after load", 500);
  EXPECT_EQ(program.rows("srcline"), (SampleCounts{{program.line("load"), 500}}));
}

TEST(Charging, ACompareRetiresWithItsBranch) {
  MarkedProgram program = x86_landings();
  program.add("load", 500);
  EXPECT_GT(program.rows("srcline")[program.line("compare with memory")], 490);
}

TEST(Charging, ALoopIsRepeatedMoreOftenThanItIsEntered) {
  MarkedProgram program = x86_landings();
  program.add("head of tight loop", 2000);
  EXPECT_GT(program.rows("srcline")[program.line("end of tight loop")], 1900);
}

TEST(Charging, AtAJoinTheSlowWayInIsBlamed) {
  MarkedProgram program = x86_landings();
  program.add("join", 500);
  EXPECT_GT(program.rows("srcline")[program.line("division before join")], 490);
}

TEST(Charging, ABranchIsBlamedForWhatBothItsSidesHave) {
  MarkedProgram both = x86_landings();
  both.add("second of even side", 200);
  both.add("second of odd side", 100);
  EXPECT_EQ(both.rows("srcline"), (SampleCounts{{both.line("unpredictable branch"), 300}}));

  MarkedProgram one = x86_landings();
  one.add("second of even side", 200);
  EXPECT_EQ(one.rows("srcline"), (SampleCounts{{one.line("first of even side"), 200}}));
}

TEST(Charging, SamplesAfterACallGoIntoTheCalleeButSymbolsStayPerfs) {
  MarkedProgram program = x86_landings("cpu-clock", true);
  program.add("last division of callee", 5, {"after direct call"});
  program.add("after direct call", 95, {"after other indirect call"});
  EXPECT_EQ(program.rows("srcline")[program.line("last division of callee")], 95);
  EXPECT_EQ(program.rows("function"), (SampleCounts{{"[.] scale", 100}}));
  EXPECT_EQ(program.rows("symbol"), (SampleCounts{{"[.] drive", 95}, {"[.] scale", 5}}));
  EXPECT_THAT(
      output_of(Arguments{hotline_program(), "export", "--format", "folded"} + program.input()),
      HasSubstr("marked;other;drive;scale 95\n"));
}

TEST(Charging, SamplesAtAFunctionsStartGoToTheCallOnTheStack) {
  MarkedProgram program = x86_landings("cpu-clock", true);
  program.add("entry of target", 30, {"after other indirect call"});
  program.add("second of target", 50, {"after other indirect call"});
  program.add("after indirect call", 20);
  EXPECT_EQ(program.rows("srcline"), (SampleCounts{{program.line("other indirect call"), 80},
                                                   {program.line("indirect call"), 20}}));
}

TEST(Charging, WithoutStacksTheyGoToACallOnlyIfItHasSamplesToo) {
  MarkedProgram program = x86_landings();
  program.add("entry of target", 80);
  EXPECT_EQ(program.rows("srcline"), (SampleCounts{{program.line("entry of target"), 80}}));
  program.add("after indirect call", 20);
  EXPECT_EQ(program.rows("srcline"), (SampleCounts{{program.line("indirect call"), 100}}));
}

TEST(Charging, WorksOnArm64) {
  NEEDS(program("clang-19"));
  const BuildOptions build{
      "clang-19", {"--target=aarch64-linux-gnu", "-fuse-ld=lld", "-g", "-shared", "-nostdlib"}};
  MarkedProgram program("landings_arm64.s", build_program("attribution/landings_arm64.s", build));
  program.recording.run.machine = "aarch64";
  program.add("after division", 20);
  program.add("second after division", 10);
  program.add("load", 40);
  program.add("after load", 15);
  program.add("join", 15);
  SampleCounts rows = program.rows("srcline");
  EXPECT_EQ(rows[program.line("division")], 30);
  EXPECT_EQ(rows[program.line("fence")], 40);
  EXPECT_GE(rows[program.line("load")], 15);
  EXPECT_GE(rows[program.line("root before join")], 13);
}

TEST(Charging, PerfsLayoutsKeepTheirFiguresAndLinesAreCharged) {
  MarkedProgram program = x86_landings();
  program.add("after division", 100);
  const Arguments annotate = Arguments{hotline_program(), "annotate", "divide"} + program.input();
  for (const char* layout : {"--stdio", "--stdio2"}) {
    const std::string text = output_of(annotate + Arguments{layout, "-l"});
    EXPECT_THAT(text, ContainsRegex("100.00 [^\n]*movq"));
    EXPECT_THAT(text, HasSubstr("100.00 " + program.line("division")));
  }
  const auto json = nlohmann::json::parse(output_of(annotate + Arguments{"--format", "json"}));
  const nlohmann::json& instructions = json["functions"][0]["instructions"];
  EXPECT_EQ(instructions[1]["charged"][0]["samples"], 100);
  EXPECT_EQ(instructions[2]["costs"][0]["samples"], 100);
  EXPECT_EQ(
      json["functions"][0]["places"][instructions[1]["place"].get<int>()]["costs"][0]["percent"],
      100);
}

TEST(Charging, TheScreenShowsBothAndOneKeyGivesPerfsFiguresInEveryView) {
  MarkedProgram program = x86_landings();
  program.add("after division", 100);
  const Terminal screen(Arguments{hotline_program(), "report", "-s", "srcline"} + program.input());
  ASSERT_TRUE(screen.shows("100.00%.*" + program.line("division")));
  screen.press({"Enter"});
  ASSERT_TRUE(screen.shows("^Percent Landed"));
  ASSERT_TRUE(screen.shows("^100.00 +│ +divq"));
  ASSERT_TRUE(screen.shows("^ +100.00 │ +movq"));
  ASSERT_TRUE(screen.shows("# division +line:100.00%"));
  screen.press({"A"});
  ASSERT_TRUE(screen.shows("# after division +line:100.00%"));
  ASSERT_TRUE(screen.shows("divq .*likely cause"));
  screen.press({"q"});
  ASSERT_TRUE(screen.shows("100.00%.*" + program.line("after division")));
  ASSERT_TRUE(screen.shows("\\[as sampled\\]"));
}

TEST(Charging, HoldsForDiffAndTheExports) {
  MarkedProgram before = x86_landings();
  before.add("after division", 100);
  MarkedProgram after = x86_landings();
  after.add("after division", 900);
  const Arguments diff{hotline_program(), "diff",          "-s", "srcline",
                       before.input()[1], after.input()[1]};
  EXPECT_THAT(output_of(diff), HasSubstr(before.line("division")));
  EXPECT_THAT(output_of(diff + Arguments{"--as-sampled"}), Not(HasSubstr(before.line("division"))));

  const auto sampled_line = [&](const Arguments& options) {
    const auto profile = nlohmann::json::parse(output_of(
        Arguments{hotline_program(), "export", "--format", "firefox"} + after.input() + options));
    const nlohmann::json& tables =
        profile.contains("shared") && profile["shared"].contains("frameTable")
            ? profile["shared"]
            : profile["threads"][0];
    return "landings_x86_64.s:" + tables["frameTable"]["line"].back().dump();
  };
  EXPECT_EQ(sampled_line({}), after.line("division"));
  EXPECT_EQ(sampled_line({"--as-sampled"}), after.line("after division"));
}

TEST(SoloCharging, ARealDivisionComesFirst) {
  NEEDS(sampling());
  const TempDir folder;
  const std::string program = build_program("../../bench/workloads/costly_lines/division.c");
  output_of({hotline_program(), "record", "-N", "-e", "cpu-clock", "-o", folder / "data", program});
  SampleCounts rows =
      count_samples({hotline_program(), "report", "-i", folder / "data"}, "srcline");
  EXPECT_GT(rows["division.c:7"], total_of(rows) / 2);
}

}  // namespace hotline::test::attribution::charging_test
