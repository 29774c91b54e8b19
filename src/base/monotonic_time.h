#pragma once

#include <chrono>

#include "base/integers.h"

namespace hotline {

// The present in nanoseconds, on the clock that times the records of a live run.
inline u64 monotonic_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace hotline
