#include "support/screen.h"

#include <stdexcept>

#include "support/subprocess.h"

namespace hotline::test {
namespace {

std::string text_of_grid_row(const tui::Grid& grid, int y) {
  std::string line;
  for (int x = 0; x < grid.width(); ++x) line += grid.at(x, y).text;
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

std::string text_of(const tui::Grid& grid) {
  std::string text;
  for (int y = 0; y < grid.height(); ++y) text += text_of_grid_row(grid, y) + "\n";
  return text;
}

void Screen::press(std::initializer_list<tui::Key> keys) {
  for (const tui::Key key : keys) {
    settled_grid();
    application.press(key);
  }
}

void Screen::type(std::string_view text) {
  for (const char letter : text) press({static_cast<tui::Key>(letter)});
}

std::string Screen::text() { return text_of(settled_grid()); }

std::string Screen::selected_line() {
  const tui::Grid grid = settled_grid();
  for (int y = 0; y < grid.height(); ++y) {
    if (grid.at(grid.width() / 2, y).style.reverse) return text_of_grid_row(grid, y);
  }
  return {};
}

tui::Grid Screen::settled_grid() {
  const auto is_idle = [this] {
    application.catch_up();
    return !application.is_working();
  };
  if (!eventually(is_idle)) throw std::runtime_error("work in the background never ended");
  tui::Grid grid(columns, rows);
  application.draw(grid);
  return grid;
}

}  // namespace hotline::test
