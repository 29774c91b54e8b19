// Keeps docs/coming-from-perf.md true, against the options that the installed perf lists.

#include <algorithm>
#include <regex>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/file.h"
#include "commands/command.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::commands::coming_from_perf_test {

using Names = std::vector<std::string>;

// Each option with its names: {"-i", "--input"}.
std::vector<Names> options_of_perf(const Names& words) {
  const test::Outcome help = test::run(test::Arguments{"perf"} + words + test::Arguments{"-h"});
  const std::regex option(R"(^ {4}(?:(-\w)(?:, |\b)| {4})(--[-\w]+)?.*)");
  std::vector<Names> options;
  const std::string text = help.out + help.err;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string line(take_line(rest));
    std::smatch match;
    if (!std::regex_match(line, match, option)) continue;
    Names names;
    for (const int group : {1, 2}) {
      if (match[group].matched) names.push_back(match[group]);
    }
    if (!names.empty()) options.push_back(names);
  }
  return options;
}

std::unique_ptr<Command> command_named(const Names& words) {
  std::unique_ptr<Command> found;
  for (const std::string& word : words) {
    for (std::unique_ptr<Command>& command : found ? found->subcommands() : all_commands()) {
      if (command->help().name == word) found = std::move(command);
    }
  }
  return found;
}

bool is_accepted(const Options& options, const std::string& name) {
  return std::ranges::any_of(options.sections(), [&](const Options::Section& section) {
    return std::ranges::any_of(section.options, [&](const Option& option) {
      return std::ranges::count(option.names, name) != 0;
    });
  });
}

bool is_refused_by_name(const Options& options, const std::string& name) {
  try {
    options.parse(Names{name});
  } catch (const UsageError& error) {
    return error.what() == "this command does not have perf's option " + name;
  }
  return false;
}

class ComingFromPerf : public testing::TestWithParam<Names> {};

INSTANTIATE_TEST_SUITE_P(Command, ComingFromPerf,
                         testing::Values(Names{"top"}, Names{"record"}, Names{"report"},
                                         Names{"script"}, Names{"annotate"}, Names{"stat"},
                                         Names{"c2c", "report"}),
                         [](const auto& test) { return test.param.front(); });

TEST_P(ComingFromPerf, EachOptionIsAcceptedOrRefusedByNameAsThePageSays) {
  NEEDS(program("perf"));
  const std::string version = test::output_of({"perf", "--version"});
  if (!version.starts_with("perf version 6.1.")) {
    GTEST_SKIP() << "skipped because the page is about perf 6.1, and this is " << version;
  }
  const std::unique_ptr<Command> command = command_named(GetParam());
  ASSERT_TRUE(command);
  Options options;
  command->declare(options);

  const std::vector<Names> perf_options = options_of_perf(GetParam());
  ASSERT_GT(perf_options.size(), 10);
  Names accepted;
  Names refused;
  for (const Names& spellings : perf_options) {
    Names works;
    Names lacks;
    for (const std::string& name : spellings) {
      const bool known = is_accepted(options, name);
      EXPECT_TRUE(known || is_refused_by_name(options, name)) << name << " is simply unknown";
      (known ? works : lacks).push_back(name);
    }
    if (!works.empty()) accepted.push_back(fmt::format("`{}`", fmt::join(works, "/")));
    if (!lacks.empty()) refused.push_back(fmt::format("`{}`", fmt::join(lacks, "/")));
  }
  const std::string row = fmt::format("| `{}` | {} | {} |\n", fmt::join(GetParam(), " "),
                                      fmt::join(accepted, " "), fmt::join(refused, " "));
  const std::string page = *read_file(test::source_path("docs/coming-from-perf.md"));
  EXPECT_TRUE(page.find(row) != std::string::npos) << "The page should have this row:\n" << row;
}

}  // namespace hotline::commands::coming_from_perf_test
