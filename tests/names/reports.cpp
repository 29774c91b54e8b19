#include "reports.h"

#include "base/string_tools.h"

namespace hotline::test::names {

double share_of(const std::string& report, const std::string& pattern) {
  const testing::Matcher<std::string> matcher = ContainsRegex(pattern);
  double share = 0;
  for (const std::string_view row : split(report, '\n')) {
    if (!matcher.Matches(std::string(row))) continue;
    share += parse_number<double>(row.substr(0, row.find('%'))).value_or(0);
  }
  return share;
}

std::string NamesTest::report(const Arguments& arguments) const {
  return output_of(Arguments{hotline_program(), "report", "--stdio"} + arguments, here);
}

std::string NamesTest::work(const std::string& name, const Arguments& flags) {
  return build_program("names/work.c", {.flags = Arguments{"-O1", "-g", "-DWORK=" + name} + flags});
}

}  // namespace hotline::test::names
