#pragma once

#include <string>
#include <vector>

#include "base/integers.h"

namespace hotline::tui {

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

// perf's thresholds.
constexpr Style heat(double percent) {
  if (percent >= 5) return hot;
  return percent >= 0.5 ? warm : normal;
}

}  // namespace style

struct Span {
  std::string text;  // Raw: the canvas makes it printable.
  Style style;
};

using Line = std::vector<Span>;

}  // namespace hotline::tui
