#include <algorithm>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "top/workload.h"

namespace hotline::top_test {

using test::Terminal;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string last_page_of(const std::string& text) { return text.substr(text.rfind("hotline: ")); }

std::vector<std::string_view> rows_of(std::string_view table) {
  std::vector<std::string_view> rows = split(table, '\n');
  std::erase_if(rows, [](std::string_view row) { return row.starts_with('#'); });
  return rows;
}

void answer(const Terminal& terminal, const std::string& key, const std::string& text) {
  terminal.press({key});
  terminal.type(text);
  terminal.press({"Enter"});
}

TEST(TopStdio, WritesPlainPagesIntoAPipeAndEndsWithTheTarget) {
  NEEDS(sampling());
  const test::Outcome outcome =
      test::run(top({"-d", "0.3", "-s", "comm,sym", "--"}) + workload("escapes", 1));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(
      std::ranges::none_of(outcome.out, [](u8 byte) { return byte < ' ' && byte != '\n'; }));
  EXPECT_LT(outcome.out.find("hotline: "), outcome.out.rfind("hotline: "));
  EXPECT_THAT(last_page_of(outcome.out), HasSubstr("the target has exited"));
  EXPECT_THAT(last_page_of(outcome.out), ContainsRegex(R"(% +a\\x1b\[2Jb +\[\.\] heavy)"));
}

TEST(TopStdio, ObeysItsFilters) {
  NEEDS(sampling());
  const Running target("split");
  const auto last_page = [&](const test::Arguments& options) {
    return last_page_of(
        test::output_of(top(options) + test::Arguments{"-p", target.id(), "--", "sleep", "0.7"}));
  };
  EXPECT_THAT(last_page({"-E", "1"}), testing::AllOf(HasSubstr("heavy"), Not(HasSubstr("light"))));
  EXPECT_THAT(last_page({"-f", "100000"}), Not(HasSubstr("heavy")));
  EXPECT_THAT(last_page({"-U"}), Not(HasSubstr("[.]")));
  EXPECT_THAT(last_page({"-v", "-K"}), ContainsRegex("0x[0-9a-f]+ .*heavy"));
  EXPECT_THAT(last_page({"-s", "cpu,tid"}), ContainsRegex("% +[0-9]{3} +" + target.id()));
  EXPECT_THAT(last_page({"-D"}),
              ContainsRegex("dso: shares .*\n [0-9a-f]+-[0-9a-f]+ touch_pages\n"));
}

TEST(TopStdio, TakesKeysFromAPipe) {
  NEEDS(sampling());
  const Running target("split");
  const test::TempDir folder;
  const std::string out =
      test::output_of(top({"-p", target.id()}), {.input = folder.write("keys", "e7\nK\n?q")});
  EXPECT_THAT(out, ContainsRegex("\\[e\\][^\n]*\\(7\\)"));
  EXPECT_THAT(out, ContainsRegex("\\[K\\][^\n]*\\(yes\\)"));
}

TEST(TopStdio, ListsItsKeysWithTheirValues) {
  NEEDS(sampling());
  const Terminal terminal(top({"--stdio", "--"}) + workload("split"), {.columns = 80, .rows = 24});
  ASSERT_TRUE(terminal.shows("light"));
  answer(terminal, "d", "0.25");
  answer(terminal, "F", "101");
  ASSERT_TRUE(terminal.shows("'101' will not do; give a number from 0 to 100"));
  terminal.press({"z", "x"});
  ASSERT_TRUE(terminal.shows("\\[d\\] .*\\(0.25\\)"));
  for (const char* line :
       {"\\[e\\] .*\\(0\\)", "\\[E\\] .*\\(cpu-clock", "\\[f\\] .*\\(5\\)", "\\[F\\] .*\\(5\\)",
        "\\[s\\] .*\\(none\\)", "\\[S\\]", "\\[K\\] .*\\(no\\)", "\\[z\\] .*\\(yes\\)"}) {
    EXPECT_TRUE(terminal.shows(line));
  }
  terminal.press({"Q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

TEST(TopStdio, KeysChangeTheTable) {
  NEEDS(sampling());
  const Terminal terminal(top({"--stdio", "-d", "0.2", "--"}) + workload("split"));
  ASSERT_TRUE(terminal.shows("light"));
  answer(terminal, "e", "1");
  ASSERT_TRUE(terminal.shows("heavy"));
  EXPECT_TRUE(terminal.stops_showing("light"));
  answer(terminal, "e", "0");
  ASSERT_TRUE(terminal.shows("light"));
  terminal.press({"U"});
  ASSERT_TRUE(terminal.stops_showing("heavy"));
  terminal.press({"U"});
  ASSERT_TRUE(terminal.shows("heavy"));
  answer(terminal, "f", "1000000");
  ASSERT_TRUE(terminal.shows("Overhead"));
  EXPECT_EQ(terminal.line_with("heavy"), "");
}

TEST(TopStdio, AnnotatesAnActiveSymbolOnly) {
  NEEDS(sampling());
  const Terminal terminal(top({"--stdio", "-d", "0.2", "--"}) + workload("split"), {.rows = 24});
  ASSERT_TRUE(terminal.shows("heavy"));
  answer(terminal, "s", "wide");
  ASSERT_TRUE(terminal.shows("wide is not active"));
  answer(terminal, "F", "0.5");
  answer(terminal, "s", "heavy");
  ASSERT_TRUE(terminal.shows("[0-9]\\.[0-9][0-9] .*imul"));
  EXPECT_TRUE(terminal.shows("[0-9]+ .*did not fit"));
  terminal.press({"S"});
  EXPECT_TRUE(terminal.stops_showing("imul"));
}

TEST(TopStdio, WaitsForTheSymbolToAnnotate) {
  NEEDS(sampling());
  const Running target("phases");
  const Terminal terminal(
      top({"--stdio", "-d", "0.2", "--sym-annotate", "second_phase", "-p", target.id()}));
  ASSERT_TRUE(terminal.shows("Waiting for samples in second_phase"));
  answer(terminal, "F", "1");
  target.signal(SIGUSR1);
  EXPECT_TRUE(terminal.shows("imul"));
}

TEST(TopStdio, RanksSeveralEventsByWeight) {
  NEEDS(sampling());
  const test::Arguments command{
      test::hotline_program(), "top", "--stdio", "-K", "-d", "0.2", "-E", "1", "-e",
      "page-faults,cpu-clock", "--"};
  const Terminal terminal(command + workload("faults"));
  ASSERT_TRUE(terminal.shows("Weight +Overhead"));
  ASSERT_TRUE(terminal.shows("touch_pages"));
  answer(terminal, "E", "1");
  ASSERT_TRUE(terminal.shows(" [0-9][0-9]?\\.[0-9]+% .*touch_pages"));
  terminal.press({"w"});
  ASSERT_TRUE(terminal.shows("heavy"));
  EXPECT_EQ(terminal.line_with("Weight"), "");
}

TEST(TopStdio, GivesTheKeyboardBackOnCtrlZAndOnExit) {
  NEEDS(sampling());
  const Terminal terminal(top({"--stdio", "--"}) + workload("split"));
  const auto echoes = [&] {
    return test::output_of({"stty", "-a", "-F", terminal.query("#{pane_tty}")}).find(" -echo ") ==
           std::string::npos;
  };
  ASSERT_TRUE(terminal.shows("heavy"));
  EXPECT_FALSE(echoes());
  terminal.press({"C-z"});
  ASSERT_TRUE(terminal.shows("\\[stopped\\]"));
  EXPECT_TRUE(echoes());
  terminal.press({"Enter"});
  EXPECT_TRUE(test::eventually([&] { return !echoes(); }));
  terminal.press({"C-c"});
  ASSERT_TRUE(terminal.shows("\\[exit 0\\]"));
  EXPECT_TRUE(echoes());
}

TEST(TopStdio, PrintsTotalsThatEqualAReportOfItsFile) {
  NEEDS(sampling());
  const test::TempDir folder;
  const std::string file = folder / "top.data";
  const std::string out =
      test::output_of(top({"-d", "0.2", "-o", file, "--"}) + workload("split", 1));
  const std::string totals = out.substr(out.find("# Totals"));
  const std::string report = test::output_of(
      {test::hotline_program(), "report", "--stdio", "-n", "-s", "dso,sym", "-i", file});
  EXPECT_THAT(totals, HasSubstr("heavy"));
  EXPECT_EQ(rows_of(totals), rows_of(report));
}

TEST(TopStdio, RefusesAnUnusableDelay) {
  const test::Outcome outcome = test::run(top({"-d", "0", "--", "true"}));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("-d: '0' is not a usable delay"));
}

}  // namespace hotline::top_test
