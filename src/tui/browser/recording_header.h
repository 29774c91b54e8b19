#pragma once

#include <string_view>
#include <vector>

#include "analysis/hot_spots.h"
#include "tui/style.h"

namespace hotline::tui {

// The browser's header for a recording: its name, what was recorded, and how much.
std::vector<Line> recording_header(std::string_view name, const analysis::HotSpots& spots,
                                   int width);

}  // namespace hotline::tui
