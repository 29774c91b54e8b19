// `report` on stacks with known weights, as text and on the screen.

#include <regex>
#include <set>

#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::report_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class CallGraphReport : public testing::Test {
 protected:
  void SetUp() override {
    RecordingBuilder recording;
    recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
    recording.add_thread(100, 100, "scenes");
    const MappedBinary program = recording.map_binary(100, build_program("known_stacks.c"));
    const auto add = [&](int count, const Arguments& innermost_first) {
      TestSample sample{.ip = program.address_of(innermost_first[0]), .count = count};
      for (const std::string& caller : std::span(innermost_first).subspan(1)) {
        sample.callers.push_back(program.address_of(caller) + 1);
      }
      recording.add(sample);
    };
    add(47, {"spin", "inner", "play", "main"});
    add(23, {"spin", "descend", "descend", "descend", "recursion", "play", "main"});
    add(14, {"descend", "descend", "recursion", "play", "main"});
    add(8, {"compare", "callback", "play", "main"});
    add(5, {"inner", "handler", "main"});
    add(2, {"play", "main"});
    add(1, {"main"});
    path_ = recording.write(folder_ / "perf.data");
  }

  // Without the heading, and the blank lines at the end.
  std::string table_of(const std::string& profiler, const Arguments& options) {
    const std::string text =
        output_of(Arguments{profiler, "report", "--stdio", "-i", path_} + options);
    const std::string rows = std::regex_replace(text, std::regex("#[^\n]*\n"), "");
    return rows.substr(0, rows.find_last_not_of('\n') + 1);
  }
  std::string table(const Arguments& options) { return table_of(hotline_program(), options); }

  // Each row with its tree. Rows that tie may come in any order.
  std::multiset<std::string> rows_of(const std::string& profiler, const Arguments& options) {
    // perf 6.1 sometimes calls the rest of a fractal inlined.
    const std::string text =
        std::regex_replace(table_of(profiler, options), std::regex("\\] \\(inlined\\)"), "]");
    const std::regex row_start("\n+(?= {3,5}[0-9]+\\.[0-9]+% )");
    return {std::sregex_token_iterator(text.begin(), text.end(), row_start, -1),
            std::sregex_token_iterator()};
  }

  TempDir folder_;
  std::string path_;
};

TEST_F(CallGraphReport, HasPerfsLayouts) {
  NEEDS(program("perf"));
  const Arguments cases[] = {
      {"--no-inline"},
      {"--no-inline", "--no-children"},
      {"--no-inline", "--no-children", "-s", "sym"},
      {"--no-inline", "--no-children", "-G"},
      {"--no-inline", "-g", "callee"},
      {"--no-inline", "-g", "fractal"},
      {"--no-inline", "-g", "graph,10,count"},
      {"--no-inline", "-g", "none"},
      {"--no-inline", "--no-children", "-s", "dso", "-g", "fractal,15"},
      {"--no-inline", "--no-children", "-g", "flat,period"},
      {"--no-inline", "--no-children", "-g", "folded,0,caller,count"},
  };
  for (const Arguments& options : cases) {
    EXPECT_EQ(rows_of(hotline_program(), options), rows_of("perf", options))
        << testing::PrintToString(options);
  }
}

TEST_F(CallGraphReport, CountsARecursiveFunctionOnceASample) {
  EXPECT_THAT(table({"-g", "none"}), ContainsRegex("37.00% +14.00% [^\n]* descend\n"));
}

TEST_F(CallGraphReport, MarksTheCutOfMaxStack) {
  EXPECT_THAT(table({"--max-stack", "2", "--no-children", "-g", "folded"}),
              HasSubstr("47.00% spin;inner;[truncated]\n"));
}

TEST_F(CallGraphReport, LimitsBranches) {
  EXPECT_THAT(table({"--no-children", "-g", "graph,0,2"}), HasSubstr("--23.00%--descend"));
  EXPECT_THAT(table({"--no-children", "-g", "graph,0,1"}), Not(HasSubstr("--23.00%--descend")));
}

TEST_F(CallGraphReport, TellsLinesApartOnRequest) {
  EXPECT_THAT(table({"--no-children", "-g", "folded,srcline"}),
              ContainsRegex("47.00% spin known_stacks.c:[0-9]+;inner known_stacks.c:[0-9]+;"));
}

TEST_F(CallGraphReport, RefusesOptionsThatMeanNothing) {
  const std::pair<Arguments, std::string> cases[] = {
      {{"report", "-g", "sideways"}, "'sideways' is not a call graph option"},
      {{"report", "-g", "graph,101"}, "'101' is not a call graph option"},
      {{"report", "-g", "1,2,3"}, "'3' is not a call graph option"},
      {{"record", "--call-graph", "guess", "true"}, "use dwarf, dwarf,SIZE, fp, fp,DEPTH or lbr"},
      {{"record", "--call-graph", "dwarf,65529", "true"}, "give a size from 8 to 65528"},
      {{"record", "--keep-stacks", "true"}, "add -g or --call-graph dwarf"},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run_hotline(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(CallGraphReport, WalksCallersAndCallees) {
  NEEDS(program("tmux"));
  const Terminal screen({hotline_program(), "report", "-i", path_, "-s", "sym", "--no-children"});
  ASSERT_TRUE(screen.shows("70.00%.* spin"));
  screen.press({"c"});
  ASSERT_TRUE(screen.shows("caller +47.00% +67.14% .* inner"));
  ASSERT_TRUE(screen.shows("caller +23.00% +32.86% .* descend"));

  screen.press({"Up", "Up", "Enter"});
  ASSERT_TRUE(screen.shows("descend +37.00% with callees, 14.00% self"));
  EXPECT_TRUE(screen.shows("caller +37.00% +100.00% .* recursion"));
  EXPECT_TRUE(screen.shows("callee +37.00% +100.00% .* descend"));
  EXPECT_TRUE(screen.shows("callee +23.00% +62.16% .* spin"));

  screen.press({"Left"});
  ASSERT_TRUE(screen.shows("spin +70.00% with callees"));
  screen.press({"Left"});
  EXPECT_TRUE(screen.stops_showing("with callees"));
}

TEST_F(CallGraphReport, HasAFlameGraphToZoomSearchAndAnnotate) {
  NEEDS(program("tmux"));
  const Terminal screen({hotline_program(), "report", "-i", path_, "-s", "sym"}, {.columns = 100});
  ASSERT_TRUE(screen.shows("100.00%.* main"));
  screen.press({"g"});
  ASSERT_TRUE(screen.shows("100.00% +self 1.00% +100 samples +main"));
  // One column is 1%, and siblings are in order of name.
  EXPECT_TRUE(screen.shows(" inner {42}recursion"));

  screen.press({"Up", "Up", "Right"});
  ASSERT_TRUE(screen.shows("37.00% +self 0.00% +37 samples +recursion"));
  screen.press({"Enter"});
  ASSERT_TRUE(screen.stops_showing("inner"));
  screen.press({"BSpace"});
  ASSERT_TRUE(screen.shows("inner"));

  screen.type("/desc");
  ASSERT_TRUE(screen.shows("'desc' matches 37.00%"));
  screen.press({"Enter"});
  ASSERT_TRUE(screen.shows("37 samples +descend"));

  screen.press({"i"});
  ASSERT_TRUE(screen.shows("inverted"));
  EXPECT_TRUE(screen.shows("23.00% +23 samples +descend"));

  screen.press({"a"});
  EXPECT_TRUE(screen.shows("call.* (descend|spin)"));
}

TEST(TerminalFlameGraph, GivesAFunctionTheSharesOfTheTable) {
  NEEDS(program("tmux"));
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  const MappedBinary program = recording.map_binary(100, build_program("known_profile.cpp"));
  const u64 serve = program.address_of("serve") + 1;
  // All of light() is the inlined bump().
  recording.add({.ip = program.address_of("light"), .period = 98'000});
  // Inverted, each of these is too narrow to be a box.
  for (u64 address = 1; address <= 400; ++address) {
    recording.add({.ip = address, .callers = {serve}, .period = 5});
  }
  const Terminal screen(
      {hotline_program(), "report", "-s", "sym", "-i", recording.write(folder / "perf.data")});
  ASSERT_TRUE(screen.shows("98.00% +98.00% .* light"));
  screen.press({"g"});
  ASSERT_TRUE(screen.shows("Flame graph"));
  screen.type("/light");
  screen.press({"Enter"});
  EXPECT_TRUE(screen.shows("98.00% +self 98.00% +1 samples +light"));
  screen.press({"Up"});
  EXPECT_TRUE(screen.shows("98.00% +1 samples +bump"));
  screen.press({"i"});
  ASSERT_TRUE(screen.shows("inverted"));
  screen.type("/serve");
  EXPECT_TRUE(screen.shows("'serve' matches 2.00%"));
}

TEST(LiveFlameGraph, FollowsARunningProgram) {
  NEEDS(sampling());
  NEEDS(program("tmux"));
  const std::string program =
      build_program("known_stacks.c", {.flags = {"-O2", "-g", "-fomit-frame-pointer"}});
  const Terminal screen({hotline_program(), "top", "-g", "-d", "0.2", "-e", "cpu-clock:u", "--",
                         program, "1500", "plain", "recursion"});
  ASSERT_TRUE(screen.shows("Self.*Children"));
  ASSERT_TRUE(screen.shows(" play"));
  screen.press({"g"});
  ASSERT_TRUE(screen.shows("Flame graph"));
  EXPECT_TRUE(screen.shows("middle"));
  EXPECT_TRUE(screen.shows("recursion"));
}

}  // namespace hotline::test::report_test
