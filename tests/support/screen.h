#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tui/application.h"

namespace hotline::test {

// The text of a grid, a line a row, without the blanks at their ends.
std::string text_of(const tui::Grid& grid);

// An application that draws into memory, for tests of views that need no terminal.
class Screen {
 public:
  std::shared_ptr<Notices> notices = std::make_shared<Notices>();
  tui::Application application{notices, false};
  int columns = 100;
  int rows = 24;

  // Each waits for the work that the key before it started.
  void press(std::initializer_list<tui::Key> keys);
  void type(std::string_view text);

  // What is shown once no work is left.
  std::string text();
  // The line that the cursor is on.
  std::string selected_line();

 private:
  tui::Grid settled_grid();
};

}  // namespace hotline::test
