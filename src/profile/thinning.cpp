#include "profile/thinning.h"

#include <algorithm>

namespace hotline::profile {

void thin(std::vector<Count>& counts, size_t most) {
  std::vector<double> totals;  // Samples, by event.
  for (const Count& count : counts) {
    totals.resize(std::max<size_t>(totals.size(), count.event + 1));
    totals[count.event] += count.weight.samples;
  }
  const double steps = static_cast<double>(most) / static_cast<double>(totals.size());
  std::vector<double> progress(totals.size(), 0.5);  // Through the current step.

  size_t kept = 0;
  for (Count count : counts) {
    const double part_of_step = count.weight.samples / totals[count.event] * steps;
    if (part_of_step < 1) {
      progress[count.event] += part_of_step;
      if (progress[count.event] < 1) continue;
      progress[count.event] -= 1;
      count.weight = {count.weight.samples / part_of_step, count.weight.period / part_of_step};
    }
    counts[kept++] = count;
  }
  counts.resize(kept);
}

}  // namespace hotline::profile
