#pragma once

#include "analysis/hot_spots.h"

namespace hotline::analysis {

// The snapshot has parked threads, and the query's rows are such that they would drown the rest. In
// a list by thread or by state they do not.
bool can_fold(const profile::Snapshot& snapshot, const HotSpotQuery& query);

// If any threads are folded: adds their row, after those that matter.
void add_parked_row(HotSpots& spots);

}  // namespace hotline::analysis
