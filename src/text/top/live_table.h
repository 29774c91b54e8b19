#pragma once

#include <span>
#include <string>

#include "analysis/event_weight.h"

namespace hotline::text {

struct LiveTableStyle {
  analysis::Fields columns;
  size_t event = 0;  // Whose measures are shown: a position in the query's events.
  bool weights = false;
  bool verbose = false;
  bool colour = false;
};

// The table of `top --stdio`: a line of headings, and the rows with their call trees.
std::string live_table(const analysis::HotSpots& spots,
                       std::span<const analysis::WeightedSpot> rows, const LiveTableStyle& style);

}  // namespace hotline::text
