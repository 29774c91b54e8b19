#pragma once

#include <span>
#include <vector>

#include "export/json.h"
#include "profile/count.h"

namespace hotline::exports {

// So much of an event, in one of the page's tracks, in the stack that ends in one box.
struct TimedCost {
  u64 time = 0;
  u32 track = 0;
  u32 box = 0;
  profile::Weight weight;
  bool is_stretch = false;  // It stands for the whole of its period, which ends at its time.
};

struct TimedCosts {
  std::vector<TimedCost> costs;
  profile::TimeRange span;  // Has the times of all of them.
  u64 grain = 1;            // Their times are multiples of it.
  bool is_estimate = false;
};

// The `TimedCosts` of web/src/data.js. `page_boxes` gives the page's number for each box. To stay
// within `most_bytes`, buckets widen; when few are left, samples are drawn to stand for the others.
Json timed_cost_data(const TimedCosts& timed, std::span<const u32> page_boxes, size_t most_bytes);

}  // namespace hotline::exports
