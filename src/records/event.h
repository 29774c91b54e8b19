#pragma once

#include <optional>
#include <string>
#include <vector>

#include <linux/perf_event.h>

#include "base/integers.h"

namespace hotline::records {

// An event's place in RunDescription::events.
using EventIndex = u32;

// One of the events that share a live run's sampling of stacks: see
// capture/opening/stack_streams.h.
struct StackStream {
  enum class Role : u8 { shallow, deep, dense, backstop };

  Role role = Role::shallow;
  EventIndex main = 0;  // The event that its samples are shown and stored under.
  u64 frequency = 0;    // Its own. The main event's attribute has the whole rate.
};

struct Event {
  std::string name;
  // Zero past the size that was recorded, which `attr.size` keeps.
  perf_event_attr attr{};
  u64 config3 = 0;
  // The kernel gives each opened descriptor an id, and records carry it.
  std::vector<u64> ids;
  // Set on each member of a group, the leader included. Members follow their leader.
  std::optional<EventIndex> group_leader;
  std::string group_name;

  // These three are for hybrid CPUs, and are not stored: see core_types.h.
  std::string core_type;                    // "cpu_atom"
  std::string merged_name;                  // "cycles:u", if it shares a metric with other events.
  std::optional<EventIndex> counted_under;  // The first of those, unless that is itself.

  std::optional<StackStream> stream;

  // These two are for wall-clock runs, and are not stored: see wall_events.h.
  bool is_evidence = false;  // Its samples only go into those of `wall-clock`.
  bool is_derived = false;   // The recording has no such event. Derived events come last.

  bool is_helper() const { return stream && stream->role != StackStream::Role::shallow; }
  const std::string& metric_name() const { return merged_name.empty() ? name : merged_name; }
  // Views list it: it has samples, and they count for no other event.
  bool is_metric() const { return !is_dummy() && !counted_under && !is_helper() && !is_evidence; }

  bool has(u64 sample_field) const { return (attr.sample_type & sample_field) != 0; }

  // Its periods are nanoseconds.
  bool is_clock() const {
    return attr.type == PERF_TYPE_SOFTWARE &&
           (attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK);
  }

  bool is_cycles() const {
    return attr.type == PERF_TYPE_HARDWARE &&
           (attr.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
  }

  // A timer whose samples account for all of each thread's time.
  static constexpr std::string_view wall_clock_name = "wall-clock";
  bool is_wall_clock() const { return is_clock() && name == wall_clock_name; }
  // The time that threads waited for another, by what that other was doing.
  static constexpr std::string_view waited_for_name = "waited-for";
  bool is_waited_for() const { return is_clock() && name == waited_for_name; }
  // Its samples have a StateNote.
  bool has_states() const { return is_wall_clock() || is_waited_for(); }

  // It never samples, and is only there to report mappings and threads.
  bool is_dummy() const {
    return attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_DUMMY;
  }
};

}  // namespace hotline::records
