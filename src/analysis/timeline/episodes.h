#pragma once

#include "analysis/timeline/activity.h"

namespace hotline::analysis {

// Something that happens only at times. A steady program has none.
struct Episodes {
  enum class Kind {
    burst,   // A function that otherwise hardly runs takes over a thread.
    stall,   // A thread that is otherwise busy does not run.
    serial,  // One thread does all the work of a run that is otherwise parallel.
  };

  Kind kind = Kind::burst;
  std::vector<profile::TimeRange> ranges;  // In order.
  u32 process = 0;
  u32 thread = Activity::none;    // Not of a burst.
  u32 function = Activity::none;  // A stall has one only if waits were sampled.
  u32 inner = Activity::none;     // Of a burst: what it spends most of its time in, if not itself.
  std::string_view wait;          // Of a stall.

  u64 total_length() const;
  double mean_seconds() const {
    return static_cast<double>(total_length()) / 1e9 / static_cast<double>(ranges.size());
  }
  // The median from one start to the next. Nothing for a single one.
  std::optional<double> interval_seconds() const;
  // Most are within a fifth of that.
  bool is_regular() const;
  // How much of its time the other also covers, from 0 to 1.
  double part_within(const Episodes& other) const;
};

// The longest of each kind first.
std::vector<Episodes> find_episodes(const Activity& activity);

// The parts of that. Time is cut into bins of this width.
u64 episode_bin_width(const Activity& activity);
std::vector<Episodes> find_bursts(const Activity& activity);
std::vector<Episodes> find_stalls(const Activity& activity);
std::vector<Episodes> find_serial_phases(const Activity& activity);

// The function that lanes show most in those ranges, for one process. `none` if nothing ran.
u32 busiest_function(const Activity& activity, std::span<const profile::TimeRange> ranges,
                     u32 process);

}  // namespace hotline::analysis
