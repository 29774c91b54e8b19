#pragma once

#include <vector>

#include "analysis/annotation/costs.h"

namespace hotline::analysis {

struct SampledFunction {
  FunctionRef function;
  double percent = 0;  // Its largest share of any of the events.
};

// The functions with samples of `events` that `filter` admits, hottest first.
std::vector<SampledFunction> functions_by_heat(const profile::Snapshot& snapshot,
                                               const std::vector<records::EventIndex>& events,
                                               const Filter& filter);

// The function has samples of its own for some of `events`.
bool is_sampled(const profile::Snapshot& snapshot, FunctionRef function,
                const std::vector<records::EventIndex>& events);

}  // namespace hotline::analysis
