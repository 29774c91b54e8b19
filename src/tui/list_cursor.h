#pragma once

#include <cstddef>

#include "tui/canvas.h"

namespace hotline::tui {

// The selected row of a list, and the part of the list that is on screen.
//
//   const auto [first, end] = cursor.window(canvas);
//   for (size_t index = first; index < end; ++index) draw_row(canvas.row(index - first), index);
class ListCursor {
 public:
  struct Window {
    size_t first;
    size_t end;
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t index() const { return index_; }
  // The height of the last window.
  size_t page_size() const { return height_; }

  void resize(size_t size);

  // All of these stop at the ends of the list.
  void select(size_t index);
  void move(std::ptrdiff_t rows);
  void move_pages(int pages);
  // Selects the row, and has it in the middle of the next window.
  void centre(size_t index);
  // Selects the row, and scrolls so that the cursor stays where it is on the screen.
  void follow(size_t index);

  // Scrolls as little as is needed to show the selected row on the canvas.
  Window window(const Canvas& canvas, int lines_a_row = 1);
  // The row of the last window at that point of the screen.
  std::optional<size_t> row_at(Point point) const;

 private:
  size_t size_ = 0;
  size_t index_ = 0;
  size_t first_ = 0;
  size_t height_ = 1;
  bool centred_ = false;
  Area area_;
  int lines_a_row_ = 1;
};

}  // namespace hotline::tui
