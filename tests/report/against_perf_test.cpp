// Each flag means what it means to perf: both read one recording, and print the same table.

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/known_profile.h"
#include "support/requirements.h"

namespace hotline::test::against_perf {

// perf ends with a tip, and hotline with the names that are missing.
std::string_view without_closing_note(std::string_view output) {
  return output.substr(0, output.rfind("\n\n"));
}

// Without what says nothing: rules, and the padding that depends on rows that are hidden.
std::vector<std::string> table_of(std::string_view output) {
  std::vector<std::string> lines;
  for (std::string_view line : split(without_closing_note(output), '\n')) {
    if (line.find_first_not_of("#., ") == std::string_view::npos) continue;
    if (line.starts_with("# To display") || line.starts_with("# Time: ")) continue;
    std::string& squeezed = lines.emplace_back();
    for (const char letter : line) {
      if (letter == ',' && squeezed.ends_with(' ')) squeezed.pop_back();
      if (letter != ' ' || !squeezed.ends_with(' ')) squeezed += letter;
    }
  }
  return lines;
}

void expect_same_tables(const KnownProfile& known, const std::vector<Arguments>& flag_sets) {
  for (const Arguments& flags : flag_sets) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const Arguments report = Arguments{"report", "--stdio"} + known.input() + flags;
    const std::vector<std::string> expected = table_of(output_of(Arguments{"perf"} + report));
    ASSERT_THAT(expected, testing::Contains(testing::ContainsRegex("^[^#].*[0-9]")));
    EXPECT_EQ(table_of(output_of(Arguments{hotline_program()} + report)), expected);
  }
}

TEST(ReportAgainstPerf, ColumnsAndOrder) {
  NEEDS(program("perf"));
  expect_same_tables(KnownProfile(),
                     {{},
                      {"-q"},
                      {"-n", "--show-total-period"},
                      {"-s", "comm,pid,cpu,dso,sym"},
                      {"--sort=dso,comm"},
                      {"-s", "+cpu"},
                      {"-s", "sample,sym"},
                      {"-s", "comm,overhead"},
                      {"-F", "comm,sample,period"},
                      {"-F", "overhead,comm", "-s", "cpu"},
                      {"-w", "10,3,5,22"},
                      {"--hierarchy"},
                      {"--hierarchy", "-n", "-s", "comm,dso", "--percent-limit", "7"},
                      {"--no-demangle", "--no-branch-stack"}});
}

TEST(ReportAgainstPerf, Filters) {
  NEEDS(program("perf"));
  expect_same_tables(KnownProfile(),
                     {{"--comms", "shop,other"},
                      {"-c", "worker one"},
                      {"--dsos", "libpart.so"},
                      {"-d", "libpart.so,[kernel.kallsyms]", "--percentage", "relative"},
                      {"--symbols", "heavy,do_work"},
                      {"-S", "light"},
                      {"--symbol-filter", "part"},
                      {"--pid", "200"},
                      {"--tid", "101,200"},
                      {"-C", "1"},
                      {"--percent-limit", "8.5"},
                      {"-U"},
                      {"-s", "srcline,srcfile", "-d", "libpart.so,known_profile"}});
}

TEST(ReportAgainstPerf, SeparatedCellsAreTheSameBytes) {
  NEEDS(program("perf"));
  const KnownProfile known;
  for (const char* separator : {",", ";", "\t", " "}) {
    const Arguments report = Arguments{"report", "--stdio", "-q", "-n", "-t", separator} +
                             known.input() + Arguments{"-s", "pid,cpu,comm,dso,sym"};
    const std::string theirs = output_of(Arguments{"perf"} + report);
    ASSERT_THAT(theirs, testing::HasSubstr("heavy"));
    EXPECT_EQ(trim(output_of(Arguments{hotline_program()} + report)), trim(theirs));
  }
}

TEST(ReportAgainstPerf, SeveralEvents) {
  NEEDS(program("perf"));
  expect_same_tables(KnownProfile({.page_faults = true}), {{}, {"--group", "-n"}});
  expect_same_tables(KnownProfile({.page_faults = true, .grouped = true}),
                     {{}, {"-t", ",", "-n"}, {"--no-group", "-q"}});
}

TEST(ReportAgainstPerf, Children) {
  NEEDS(program("perf"));
  const Arguments limited{"--no-inline", "--percent-limit", "10"};
  expect_same_tables(KnownProfile({.stacks = true}),
                     {{"--no-children", "-g", "none"},
                      limited + Arguments{"-g", "none", "-n", "-s", "sym"},
                      limited + Arguments{"-g", "none", "-s", "comm,dso"},
                      limited + Arguments{"-s", "dso,sym"},
                      limited + Arguments{"--no-children"},
                      limited + Arguments{"--hierarchy"}});
}

}  // namespace hotline::test::against_perf
