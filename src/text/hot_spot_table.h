#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/hot_spots.h"

namespace hotline::text {

struct TableStyle {
  analysis::Fields columns;
  std::vector<size_t> widths;  // Of the first columns. Zero for as wide as is needed.
  std::string separator;       // Between cells, and so never within one. By default, spaces.
  // Of the terminal. Names are folded and columns narrowed to fit it, unless either is chosen.
  std::optional<size_t> screen_width;
  bool headings = true;
  bool verbose = false;
  bool colour = false;
};

// perf's --stdio table, with its call trees. It is handed to `write` piece by piece.
void write_hot_spot_table(const analysis::HotSpots& spots, const TableStyle& style,
                          const std::function<void(std::string_view)>& write);

}  // namespace hotline::text
