#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace hotline::text {

// Text with colours, which the terminal interface draws and plain output prints.

// perf's thresholds, in percent.
constexpr double warm_percent = 0.5;
constexpr double hot_percent = 5;

// Any other value up to 255 is that colour of xterm's palette, or the nearest that there is.
enum class Colour : i16 { standard = -1, black, red, green, yellow, blue, magenta, cyan, white };

// Without colours, text with a background is shown reversed.
struct Style {
  Colour foreground = Colour::standard;
  Colour background = Colour::standard;
  bool bold = false;
  bool dim = false;
  bool reverse = false;
  bool underline = false;

  bool operator==(const Style&) const = default;
};

// The house styles. They read well on light and dark terminals alike.
namespace style {

constexpr Style normal{};
constexpr Style strong{.bold = true};
constexpr Style faint{.dim = true};
constexpr Style heading{.bold = true, .underline = true};
constexpr Style selected{.reverse = true};
constexpr Style accent{.foreground = Colour::cyan};
constexpr Style key{.foreground = Colour::cyan, .bold = true};
constexpr Style kernel{.foreground = Colour::magenta};
constexpr Style warning{.foreground = Colour::yellow, .bold = true};
constexpr Style warm{.foreground = Colour::green};
constexpr Style hot{.foreground = Colour::red};

constexpr Style alarm{.foreground = Colour::red, .bold = true};
// The palette's own blue is too dark to read on black.
constexpr Style cool{.foreground = Colour{33}};

constexpr Style heat(double percent) {
  if (percent >= hot_percent) return hot;
  return percent >= warm_percent ? warm : normal;
}

}  // namespace style

struct Span {
  std::string text;  // A canvas makes it printable. For any other use it must be so already.
  Style style;
};

using StyledLine = std::vector<Span>;

// Takes away the spaces at its end.
void trim_end(StyledLine& line);

// The line and a newline, with `colour` in the terminal's escape codes.
std::string terminal_text(const StyledLine& line, bool colour);

// Printable text, coloured as perf colours a share in its own layouts.
std::string coloured_by_heat(std::string_view text, double percent);

}  // namespace hotline::text
