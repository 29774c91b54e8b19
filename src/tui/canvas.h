#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tui/style.h"

namespace hotline::tui {

struct Cell {
  std::string text = " ";  // One printable character. Empty in the second half of a wide one.
  Style style;
};

struct Point {
  int x = 0;
  int y = 0;
};

// A rectangle of the screen.
struct Area {
  Point corner;
  int width = 0;
  int height = 0;

  // From its corner. Nothing for a point outside it.
  std::optional<Point> locate(Point on_screen) const {
    const Point at{on_screen.x - corner.x, on_screen.y - corner.y};
    return at.x >= 0 && at.x < width && at.y >= 0 && at.y < height ? std::optional(at)
                                                                   : std::nullopt;
  }
};

// What a whole screen shows. It needs no terminal, so views can be tested without one.
class Grid {
 public:
  Grid(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }
  Cell& at(int x, int y) { return cells_[y * width_ + x]; }
  const Cell& at(int x, int y) const { return cells_[y * width_ + x]; }

 private:
  int width_;
  int height_;
  std::vector<Cell> cells_;
};

// A rectangle of a grid to draw on. Whatever falls outside it is clipped, so any coordinate is
// safe, and a negative `x` scrolls sideways. All text is made printable. Write arrows, box lines
// and blocks as UTF-8: a terminal that lacks them gets the stand-ins of ascii_stand_in().
class Canvas {
 public:
  explicit Canvas(Grid& grid);

  int width() const { return width_; }
  int height() const { return height_; }
  Area area() const { return {{left_, top_}, width_, height_}; }

  Canvas part(int x, int y, int width, int height) const;
  Canvas row(int y) const { return part(0, y, width_, 1); }
  Canvas below(int y) const { return part(0, y, width_, height_ - y); }

  // These return the column after the text.
  int put(int x, int y, std::string_view text, Style style = {}) const;
  int put(int x, int y, const Line& line) const;
  // The text ends just before `end`.
  void put_right(int end, int y, std::string_view text, Style style = {}) const;

  void fill(std::string_view character, Style style = {}) const;
  // Keeps the text: `row(y).restyle(style::selected)` draws the cursor.
  void restyle(Style style) const;

 private:
  void set(int x, int y, std::string_view character, Style style) const;

  Grid* grid_;
  int left_ = 0;
  int top_ = 0;
  int width_;
  int height_;
};

// The columns that raw text takes on a canvas.
int width_of(std::string_view text);
int width_of(const Line& line);

// Printable text in at most `width` columns, ending in "…" if it was cut.
std::string elide(std::string_view text, int width);

// Printable text in lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> wrap(std::string_view text, int width);

// What a terminal without UTF-8 shows for a character: '?' unless it is part of a drawing.
char ascii_stand_in(std::string_view character);

}  // namespace hotline::tui
