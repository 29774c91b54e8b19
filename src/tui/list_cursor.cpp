#include "tui/list_cursor.h"

#include <algorithm>
#include <utility>

namespace hotline::tui {
namespace {

size_t shifted(size_t position, std::ptrdiff_t distance) {
  return std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(position) + distance, 0);
}

}  // namespace

void ListCursor::resize(size_t size) {
  size_ = size;
  select(index_);
}

void ListCursor::select(size_t index) { index_ = std::min(index, shifted(size_, -1)); }

void ListCursor::move(std::ptrdiff_t rows) { select(shifted(index_, rows)); }

void ListCursor::move_pages(int pages) {
  follow(shifted(index_, pages * static_cast<std::ptrdiff_t>(height_)));
}

void ListCursor::centre(size_t index) {
  select(index);
  centred_ = true;
}

void ListCursor::follow(size_t index) {
  const size_t before = index_;
  select(index);
  first_ = shifted(first_, static_cast<std::ptrdiff_t>(index_ - before));
}

std::optional<size_t> ListCursor::row_at(Point point) const {
  const std::optional<Point> at = area_.locate(point);
  const size_t row = at ? first_ + at->y / lines_a_row_ : size_;
  return row < size_ ? std::optional(row) : std::nullopt;
}

ListCursor::Window ListCursor::window(const Canvas& canvas, int lines_a_row) {
  area_ = canvas.area();
  lines_a_row_ = lines_a_row;
  const int height = canvas.height() / lines_a_row;
  if (height <= 0 || empty()) return {0, 0};
  height_ = height;
  if (std::exchange(centred_, false)) first_ = shifted(index_, -height / 2);
  first_ = std::clamp(first_, shifted(index_, 1 - height), index_);
  first_ = std::min(first_, shifted(size_, -height));
  return {first_, std::min(first_ + height_, size_)};
}

}  // namespace hotline::tui
