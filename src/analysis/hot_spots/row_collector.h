#pragma once

#include "analysis/hot_spots.h"

namespace hotline::analysis {

// Fills in the totals of `spots`, and its rows in no particular order, from its snapshot and query.
void collect_rows(HotSpots& spots, const profile::Snapshot& counted, FrameNames& names);

}  // namespace hotline::analysis
