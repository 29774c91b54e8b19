#pragma once

#include <chrono>

#include "base/integers.h"

namespace hotline {

// The present in nanoseconds, on the clock that times the records of a live run.
inline u64 monotonic_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A time on that clock, in nanoseconds since 1970.
inline u64 time_of_day_at(u64 time) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return now.count() + (time - monotonic_time());
}

}  // namespace hotline
