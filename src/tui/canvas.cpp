#include "tui/canvas.h"

#include <algorithm>
#include <utility>

#include "base/printable.h"

namespace hotline::tui {

Grid::Grid(int width, int height)
    : width_(width), height_(height), cells_(static_cast<size_t>(width) * height) {}

Canvas::Canvas(Grid& grid) : grid_(&grid), width_(grid.width()), height_(grid.height()) {}

Canvas Canvas::part(int x, int y, int width, int height) const {
  const int left = std::clamp(x, 0, width_);
  const int top = std::clamp(y, 0, height_);
  Canvas inner = *this;
  inner.left_ += left;
  inner.top_ += top;
  inner.width_ = std::clamp(x + width, left, width_) - left;
  inner.height_ = std::clamp(y + height, top, height_) - top;
  return inner;
}

// Half of a wide character cannot be shown, so overwriting one half blanks the other.
void Canvas::set(int x, int y, std::string_view character, Style style) const {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  x += left_;
  y += top_;
  Cell& cell = grid_->at(x, y);
  if (cell.text.empty() && x > 0) grid_->at(x - 1, y).text = " ";
  if (x + 1 < grid_->width() && grid_->at(x + 1, y).text.empty()) grid_->at(x + 1, y).text = " ";
  cell.text = character;
  cell.style = style;
}

int Canvas::put(int x, int y, std::string_view text, Style style) const {
  const std::string safe = printable(text);
  std::string_view rest = safe;
  while (!rest.empty() && x < width_) {
    std::string_view character = clip_to_width(rest, 1);
    if (character.empty()) character = clip_to_width(rest, 2);
    rest.remove_prefix(character.size());
    const int columns = static_cast<int>(display_width(character));
    const bool whole = x >= 0 && x + columns <= width_;
    for (int column = 0; column < columns; ++column, ++x) {
      const std::string_view half = column == 0 ? character : "";
      set(x, y, whole ? half : " ", style);
    }
  }
  return x + static_cast<int>(display_width(rest));
}

int Canvas::put(int x, int y, const Line& line) const {
  for (const Span& span : line) x = put(x, y, span.text, span.style);
  return x;
}

void Canvas::put_right(int end, int y, std::string_view text, Style style) const {
  put(end - width_of(text), y, text, style);
}

void Canvas::fill(std::string_view character, Style style) const {
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) set(x, y, character, style);
  }
}

void Canvas::restyle(Style style) const {
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) grid_->at(left_ + x, top_ + y).style = style;
  }
}

int width_of(std::string_view text) { return static_cast<int>(display_width(printable(text))); }

int width_of(const Line& line) {
  int width = 0;
  for (const Span& span : line) width += width_of(span.text);
  return width;
}

std::string elide(std::string_view text, int width) {
  if (width <= 0) return {};
  std::string safe = printable(text);
  if (clip_to_width(safe, width).size() == safe.size()) return safe;
  return std::string(clip_to_width(safe, width - 1)) + "…";
}

std::vector<std::string> wrap(std::string_view text, int width) {
  const std::string safe = printable(text);
  std::vector<std::string> lines;
  std::string_view rest = safe;
  do {
    std::string_view line = clip_to_width(rest, std::max(width, 2));
    if (line.size() < rest.size()) {
      const size_t space = rest.rfind(' ', line.size());
      if (space != std::string_view::npos && space > 0) line = rest.substr(0, space);
    }
    lines.emplace_back(line);
    rest.remove_prefix(line.size());
    if (rest.starts_with(' ')) rest.remove_prefix(1);
  } while (!rest.empty());
  return lines;
}

char ascii_stand_in(std::string_view character) {
  constexpr std::pair<std::string_view, char> stand_ins[] = {
      {"↑▲▴↰↱", '^'},    {"↓▼▾↲", 'v'},
      {"→▶▸►›»↳⇒", '>'}, {"←◀◂◄‹«", '<'},
      {"─━═╌–—", '-'},   {"│┃║╎┆▏▕", '|'},
      {"█▉▊▋▌▓■", '#'},  {"▍▎▒░", ':'},
      {"·", '.'},        {"┌┐└┘├┤┬┴┼╭╮╰╯", '+'},
      {"•●◆", '*'},      {"○◇□", 'o'},
      {"…≈", '~'},       {"×", 'x'},
      {"µ", 'u'},        {"▁▂", '_'},
      {"▃▄", '-'},       {"▅▆▇", '='},
  };
  for (const auto& [drawn, stand_in] : stand_ins) {
    if (drawn.find(character) != std::string_view::npos) return stand_in;
  }
  return '?';
}

}  // namespace hotline::tui
