#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tui/canvas.h"
#include "tui/list_cursor.h"

namespace hotline::tui {

// What the assembly and the source of an annotation have in common: rows to move through.
class CodePane {
 public:
  virtual ~CodePane() = default;

  ListCursor& cursor() { return cursor_; }

  // These return false, and stay put, if no row has samples.
  bool go_to_hottest();
  // To the next cooler row (1) or the next hotter (-1), and round from the last to the first.
  bool step_by_heat(int direction);

  // To the next row with that text, in any letter case, downwards (1) or upwards (-1), and round.
  bool search(std::string_view sought, int direction);

 protected:
  virtual std::vector<size_t> rows_by_heat() const = 0;
  virtual std::string text_of_row(size_t row) const = 0;

  // Marks the selected row, and keeps the colour of its heat.
  static void draw_cursor(const Canvas& row, Style heat, bool focused);

  ListCursor cursor_;
};

}  // namespace hotline::tui
