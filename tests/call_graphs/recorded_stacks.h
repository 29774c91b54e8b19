#pragma once

#include <map>
#include <regex>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test {

// Records real programs with plain -g, and reads their stacks back as users do.
class RecordedStacks : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  Outcome record(const Arguments& command, const Arguments& options = {"-g"}) {
    const Outcome outcome = run_hotline(
        Arguments{"record", "-N", "--all-user"} + options + Arguments{"--"} + command, here);
    EXPECT_EQ(outcome.status, 0) << outcome;
    const Outcome folded = run_hotline({"export", "--format", "folded"}, here);
    read_notices = folded.err;
    stacks.clear();
    for (const std::string_view line : split(folded.out, '\n')) {
      const size_t start = line.find(';') + 1;
      const size_t space = line.rfind(' ');
      stacks[std::string(line.substr(start, space - start))] +=
          *parse_number<double>(line.substr(space + 1));
    }
    return outcome;
  }

  // The weight of the stacks that have a part like `pattern`.
  double weight_of(const std::string& pattern) const {
    const testing::Matcher<std::string> matcher = testing::ContainsRegex(pattern);
    double weight = 0;
    for (const auto& [stack, samples] : stacks) weight += matcher.Matches(stack) ? samples : 0;
    return weight;
  }

  // All the stacks that end in `leaf` must be like `whole`, and there must be some.
  void expect_all(const std::string& leaf, const std::string& whole) const {
    EXPECT_GT(weight_of(";" + leaf + "$"), 50) << leaf;
    EXPECT_EQ(weight_of(whole + ";" + leaf + "$"), weight_of(";" + leaf + "$"))
        << testing::PrintToString(stacks);
  }

  TempDir folder;
  RunOptions here{.folder = folder.path()};
  std::map<std::string, double> stacks;  // Outermost first, without the thread's name.
  std::string read_notices;
};

}  // namespace hotline::test
