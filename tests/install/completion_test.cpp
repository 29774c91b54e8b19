#include <filesystem>

#include <gtest/gtest.h>

#include "install/installed.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::install {

class Completion : public testing::TestWithParam<std::string> {
 protected:
  // Each finds the installed script in the way that it finds any other.
  Arguments shell() const {
    if (GetParam() == "bash") {
      return {
          "bash", "--rcfile",
          folder.write("bashrc", "PS1='ready> '; . /usr/share/bash-completion/bash_completion")};
    }
    if (GetParam() == "fish") {
      return {"fish", "-C",
              "function fish_prompt; echo 'ready> '; end; set -g fish_autosuggestion_enabled 0"};
    }
    folder.write(".zshrc", "PS1='ready> '; bindkey -e; fpath=(" +
                               installed / "share/zsh/site-functions" +
                               " $fpath); autoload compinit; compinit -u -D");
    return {"env", "ZDOTDIR=" + folder.path(), "zsh"};
  }

  Installed installed;
  TempDir folder;
};

TEST_P(Completion, OffersCommandsOptionsAndValues) {
  NEEDS(program(GetParam()));
  if (GetParam() == "bash") NEEDS(file("/usr/share/bash-completion/bash_completion"));
  folder.write("yesterday.data", "");
  folder.write("symbols.txt", "");
  std::filesystem::create_directory(folder / "symbolic");
  const Terminal terminal(
      shell(), {.run = {.folder = folder.path(),
                        .environment = {"XDG_DATA_DIRS=" + installed / "share:/usr/share",
                                        "PATH=" + installed / "bin:/usr/bin:/bin"}}});
  ASSERT_TRUE(terminal.shows("ready>"));
  const std::pair<std::string, std::string> lines[] = {
      {"hotline ann", "otate"},
      {"hotline --vers", "ion"},
      {"hotline c2c rep", "ort"},
      {"hotline c2c report --node-", "info"},
      {"hotline c2c --fail-", "above"},
      {"hotline report --stdio --format j", "son"},
      {"hotline diff --format=h", "tml"},
      {"hotline export --format fir", "efox"},
      {"hotline report -s srcl", "ine"},
      {"hotline report -i yes", "terday.data"},
      {"hotline report --symfs sym", "bolic/"},
      {"hotline diff old.data yes", "terday.data"},
      {"hotline record -e cycles:u --call-graph dw", "arf"},
      {"hotline record -e page-f", "aults"},
      {"hotline record -g -- hotli", "ne"},
      {"hotline top -F 99 -- cat yes", "terday.data"},
      {"hotline generate fi", "sh"}};
  for (const auto& [typed, added] : lines) {
    terminal.type(typed);
    terminal.press({"Tab"});
    EXPECT_TRUE(terminal.shows("ready> " + typed + added + "[= ]*$"));
    terminal.press({"C-u", "C-l"});
  }
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, testing::Values("bash", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

}  // namespace hotline::test::install
