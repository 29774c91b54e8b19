#pragma once

#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "sharing/access.h"
#include "sharing/activity.h"

namespace hotline::sharing {

// A line of one process to set watchpoints on.
struct Suspect {
  ProcessAddress start;
  std::vector<i32> threads;  // Those that have been running, busiest first.
};

// Chooses the lines on which to look for writers that never stall. Every hot line is a suspect,
// since samples cannot tell a reader that stalls from one that is merely busy. They take turns.
class SuspectPicker {
 public:
  void note(const LineId& line, bool in_own_frame);
  void note_running(const Activity::Runner& runner) { ++ticks_[runner.label.serial]; }

  // The next suspects, hottest first, if the last ones have had their turn by `now`.
  std::optional<std::vector<Suspect>> pick(u64 now, const Activity& activity);

 private:
  std::vector<LineId> take_hottest();

  FlatMap<LineId, double> heat_;  // Since the last pick.
  FlatMap<u32, u32> ticks_;       // The same, by thread.
  FlatMap<LineId, u32> turns_;
  u64 last_pick_ = 0;
  bool watching_ = false;
};

}  // namespace hotline::sharing
