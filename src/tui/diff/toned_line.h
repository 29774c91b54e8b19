#pragma once

#include <array>

#include "text/diff/layout.h"
#include "tui/style.h"

namespace hotline::tui::diff {

inline Line toned_line(const text::diff::Row& row) {
  // By Tone. The palette's own blue is too dark to read on black.
  constexpr std::array styles{style::normal, style::strong, style::faint,
                              style::strong, style::hot,    Style{.foreground = Colour{33}}};
  Line line;
  for (const auto& [text, tone] : row) line.push_back({text, styles[static_cast<size_t>(tone)]});
  return line;
}

}  // namespace hotline::tui::diff
