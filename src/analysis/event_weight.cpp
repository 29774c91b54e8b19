#include "analysis/event_weight.h"

#include <algorithm>
#include <functional>

namespace hotline::analysis {

std::vector<WeightedSpot> rank_by_weight(const HotSpots& spots, double least_samples) {
  std::vector<WeightedSpot> ranked;
  for (const HotSpot& row : spots.rows) {
    double product = 1;
    double samples = 0;
    for (const Cost& cost : row.costs) {
      samples += cost.self.samples;
      if (&cost != &row.costs.back()) product *= cost.self.period;
    }
    if (samples >= least_samples) {
      ranked.push_back({&row, product / (row.costs.back().self.period + 1)});
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), &WeightedSpot::weight);
  return ranked;
}

}  // namespace hotline::analysis
