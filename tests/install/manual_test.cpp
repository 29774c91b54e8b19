#include <algorithm>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "base/version.h"
#include "commands/manual/command_tree.h"
#include "install/installed.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::install {

using commands::manual::list_commands;
using commands::manual::ListedCommand;
using testing::HasSubstr;

std::string help_of(const ListedCommand& command, const std::string& option) {
  const std::vector<std::string_view> words = split(command.path, ' ');
  return output_of(Arguments{hotline_program()} + Arguments(words.begin() + 1, words.end()) +
                   Arguments{option});
}

TEST(Help, IsShortHasExamplesAndLeavesNoOptionOut) {
  for (const ListedCommand& command : list_commands()) {
    SCOPED_TRACE(command.path);
    const std::string brief = help_of(command, "--help");
    EXPECT_LE(std::ranges::count(brief, '\n'), 40);
    EXPECT_THAT(brief, testing::ContainsRegex("\nExamples:\n  [^\n]*" + command.path));
    const std::string full = help_of(command, "--help-all");
    for (const auto& [section, option, offer] : command.options) {
      if (section.empty()) continue;
      const std::string name = std::ranges::max(option.names, {}, &std::string::size);
      EXPECT_THAT(brief, HasSubstr(name));
      EXPECT_THAT(full, HasSubstr(name));
    }
  }
}

TEST(Install, TheProgramRunsFromItsPrefix) {
  const Installed installed;
  EXPECT_EQ(output_of({installed / "bin/hotline", "--version"}),
            "hotline " + std::string(version()) + "\n");
  EXPECT_THAT(output_of({"cat", installed / "share/doc/hotline/docs/install.md"}),
              HasSubstr("cpack"));
}

TEST(Install, TheManPageHasEveryCommandAndOption) {
  NEEDS(program("man"));
  const Installed installed;
  const Outcome man = run({"man", "--warnings=w", "hotline"},
                          {.environment = {"MANPATH=" + installed / "share/man", "MANWIDTH=200"}});
  EXPECT_EQ(man.err, "");
  for (const ListedCommand& command : list_commands()) {
    EXPECT_THAT(man.out, HasSubstr(command.help.examples.front().command_line));
    for (const auto& listed : command.options)
      EXPECT_THAT(man.out, HasSubstr(listed.option.names.back()));
  }
}

}  // namespace hotline::test::install
