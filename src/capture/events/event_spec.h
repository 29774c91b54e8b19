#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "records/event.h"

namespace hotline::capture {

// An event as the user named it, on its way to being opened.
struct EventSpec {
  records::Event event;

  // For a PMU that only some CPUs have, such as one core type of a hybrid CPU.
  std::vector<u32> cpus;
  std::string core_type;   // That PMU's name, on a machine with several types.
  std::string tracepoint;  // "sched/sched_switch"
  std::string filter;      // In ftrace's syntax.

  // What modifiers and terms have settled, and no fallback may change.
  bool chose_privilege = false;
  bool chose_guest = false;
  bool chose_rate = false;
  // :P, the highest precision that works.
  bool best_precision = false;
  // :S, samples read the counters of the whole group, and only its leader samples.
  bool reads_counters = false;
  // :W, its group is taken apart if it does not open as one.
  bool weakly_grouped = false;

  bool counts_on(u32 cpu) const { return cpus.empty() || std::ranges::binary_search(cpus, cpu); }
};

inline EventSpec event_spec(std::string name, u32 type, u64 config) {
  EventSpec spec;
  spec.event.name = std::move(name);
  spec.event.attr.type = type;
  spec.event.attr.config = config;
  return spec;
}

}  // namespace hotline::capture
