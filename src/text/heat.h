#pragma once

#include <string>
#include <string_view>

namespace hotline::text {

// perf's thresholds, in percent.
constexpr double warm_percent = 0.5;
constexpr double hot_percent = 5;

// Printable text, with the terminal's codes for green if it is warm, or for red if it is hot.
inline std::string coloured_by_heat(std::string_view text, double percent) {
  if (percent < warm_percent) return std::string(text);
  return std::string(percent < hot_percent ? "\x1b[32m" : "\x1b[31m").append(text).append("\x1b[m");
}

}  // namespace hotline::text
