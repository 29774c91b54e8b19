#pragma once

#include <vector>

#include "analysis/hot_spots.h"

namespace hotline::analysis {

struct WeightedSpot {
  const HotSpot* row = nullptr;
  double weight = 0;
};

// Ranks rows that have several events by the product of the period sums of all but the last, over
// the last plus one. For cache-misses and instructions, that is misses per instruction. Rows with
// fewer than `least_samples` of all the events together are left out.
std::vector<WeightedSpot> rank_by_weight(const HotSpots& spots, double least_samples);

}  // namespace hotline::analysis
