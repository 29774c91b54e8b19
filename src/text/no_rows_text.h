#pragma once

#include <string>

#include "analysis/hot_spots.h"

namespace hotline::text {

// For a list that has no rows though its run has samples: the options that left them out. Raw text.
std::string why_no_rows(const analysis::HotSpots& spots);

}  // namespace hotline::text
