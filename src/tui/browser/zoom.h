#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/hot_spots.h"

namespace hotline::tui {

enum class ZoomKind { thread, object, kernel, state, parked, search, row };

// A filter that a key put on, and that can be taken off again in any order.
struct Zoom {
  ZoomKind kind;
  analysis::Filter filter;               // What it sets replaces that part of the filter beneath.
  std::optional<u64> row;                // Where the cursor was.
  std::optional<analysis::Fields> keys;  // The grouping before, if it changed that too.
};

analysis::Filter zoomed(analysis::Filter filter, const std::vector<Zoom>& zooms);

// A phrase for each part of the filter: "thread 4711", "kernel hidden".
std::vector<std::string> describe(const analysis::Filter& filter);

}  // namespace hotline::tui
