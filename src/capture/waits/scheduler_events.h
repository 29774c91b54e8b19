#pragma once

// With the right to sample the kernel, a thread's stack can be taken as it leaves its CPU, however
// short its wait, and so can that of the thread that wakes it.

#include "base/notices.h"
#include "capture/events/tracepoints.h"
#include "capture/opening/scope.h"
#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// Adds those of the two events that can be had. The first of `specs` is the run's timer.
void add_scheduler_events(std::vector<EventSpec>& specs, const Scope& scope,
                          const Tracepoints& tracepoints);

// The kernel limits their rate for each thread, and so not for a program with many.
class SchedulerBudget {
 public:
  // Both must outlive it.
  SchedulerBudget(std::span<const records::Event> events, Notices& notices);

  // True once, when the events have come too often and should be switched off.
  bool is_spent_by(records::Batch batch);

 private:
  std::span<const records::Event> events_;
  records::Decoder decoder_;
  Notices& notices_;
  u64 window_start_ = 0;
  u64 samples_in_window_ = 0;
  bool is_counting_;
};

}  // namespace hotline::capture
