#pragma once

#include "profile/snapshot.h"

namespace hotline::analysis {

// How long a thread ran for so much of an event, in nanoseconds. For one that is no timer, that is
// only what its rate suggests.
inline double cpu_time_of(const profile::Weight& weight, const records::Event& event) {
  constexpr double with_unknown_rate = 250'000;
  if (event.is_clock()) return weight.period;
  const bool has_rate = event.attr.freq != 0 && event.attr.sample_freq != 0;
  return weight.samples *
         (has_rate ? 1e9 / static_cast<double>(event.attr.sample_freq) : with_unknown_rate);
}

}  // namespace hotline::analysis
