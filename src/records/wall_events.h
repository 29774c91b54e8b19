#pragma once

#include <optional>
#include <string_view>

#include "records/run_description.h"

namespace hotline::records {

// The parts that the events of a wall-clock run play.
struct WallEvents {
  static constexpr std::string_view waking_name = "sched:sched_waking";

  EventIndex wall = 0;
  std::optional<EventIndex> waited_for;

  // A recording of hotline's has none of the rest, since it stores the result.
  std::optional<EventIndex> running;    // Samples the threads that are on a CPU.
  std::optional<EventIndex> sighting;   // See capture/waits/wait_watcher.h.
  std::optional<EventIndex> departure;  // Has the stack of a thread that is leaving its CPU.
  std::optional<EventIndex> waking;     // Has the stack of a thread that wakes another.
  size_t woken_tid_offset = 0;          // In the raw field of that.
  bool is_stored = false;
};

// Nothing unless the run has the event `wall-clock`.
std::optional<WallEvents> wall_events_of(const RunDescription& run);

// Adds that event, last, to a recording that has switch records and the stacks of
// sched:sched_switch. Its samples are worked out as the recording is read.
void derive_wall_clock(RunDescription& run);

}  // namespace hotline::records
