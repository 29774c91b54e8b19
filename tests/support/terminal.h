#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/subprocess.h"

namespace hotline::test {

struct TerminalOptions {
  int columns = 120;
  int rows = 30;
  RunOptions run;
};

// A command in a real terminal: a tmux server of its own, ended with the test. When the command
// ends, the screen stays, and gains the line "[exit STATUS]". After Ctrl-Z it shows "[stopped]",
// and Enter continues the command.
class Terminal {
 public:
  explicit Terminal(const Arguments& command, const TerminalOptions& options = {});
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // By tmux's names: "q", "Enter", "Down", "BTab", "Escape", "C-z".
  void press(const Arguments& keys) const;
  void type(const std::string& text) const;
  void resize(int columns, int rows) const;

  std::string screen() const;
  // With the escape sequences for colours and attributes.
  std::string styled_screen() const;
  // The first line of the screen with a match for the POSIX extended regular expression; empty if
  // none has.
  std::string line_with(const std::string& pattern) const;
  // A tmux format, such as "#{alternate_on}".
  std::string query(const std::string& format) const;
  // The command's process.
  int pid() const;

  // Wait until some line, or no line, matches. A failure shows the screen:
  // ASSERT_TRUE(terminal.shows("7[0-9]\\.[0-9]+%.* heavy"));
  testing::AssertionResult shows(const std::string& pattern) const;
  testing::AssertionResult stops_showing(const std::string& pattern) const;

 private:
  std::string tmux(const Arguments& arguments) const;

  TempDir home_;
  TempDir scratch_;
};

}  // namespace hotline::test
