#include "tui/annotation/code_pane.h"

#include <algorithm>
#include <cstring>

#include "base/printable.h"

namespace hotline::tui {

bool CodePane::go_to_hottest() {
  const std::vector<size_t> rows = rows_by_heat();
  if (!rows.empty()) cursor_.centre(rows.front());
  return !rows.empty();
}

bool CodePane::step_by_heat(int direction) {
  const std::vector<size_t> rows = rows_by_heat();
  const auto here = std::ranges::find(rows, cursor_.index());
  if (here == rows.end()) return go_to_hottest();
  cursor_.centre(rows[(here - rows.begin() + rows.size() + direction) % rows.size()]);
  return true;
}

bool CodePane::search(std::string_view sought, int direction) {
  const std::string needle = printable(sought);
  size_t row = cursor_.index();
  for (size_t tried = 0; tried < cursor_.size(); ++tried) {
    row = (row + cursor_.size() + direction) % cursor_.size();
    if (strcasestr(text_of_row(row).c_str(), needle.c_str()) != nullptr) {
      cursor_.centre(row);
      return true;
    }
  }
  return false;
}

void CodePane::draw_cursor(const Canvas& row, Style heat, bool focused) {
  row.restyle(
      {.foreground = heat.foreground, .bold = !focused, .reverse = focused, .underline = !focused});
}

}  // namespace hotline::tui
