#pragma once

#include <chrono>

#include "base/integers.h"

namespace hotline::capture {

// Watches how often the sampled threads are switched in, one thread at a time.
class SwitchRate {
 public:
  // Call it often, with the thread of a recent sample. True once two in a row, each watched for a
  // tenth of a second, ran for only some tens of microseconds at a time.
  bool is_high(u32 sampled_thread);

 private:
  using Clock = std::chrono::steady_clock;

  struct Running {
    u64 nanoseconds = 0;
    u64 timeslices = 0;
  };
  // Zero for a thread that has gone.
  static Running running_of(u32 thread);

  Clock::time_point next_look_;
  u32 thread_ = 0;
  Running before_;
  int high_looks_ = 0;
};

}  // namespace hotline::capture
