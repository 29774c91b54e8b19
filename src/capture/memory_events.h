#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/lookup.h"
#include "capture/events/pmu.h"
#include "capture/request.h"

namespace hotline::capture {

// The events with which this machine samples loads and stores, and says where their data was.
struct MemoryEvents {
  static constexpr u32 default_load_latency = 30;

  std::vector<std::string> events;  // In the syntax of -e.
  // Why they cannot show that a line came from another core's cache. Empty if they can.
  std::string blind_to_contention;

  // Asks for these events, and for the fields that make their samples memory samples.
  void add_to(Request& request) const;
};

// Loads that take fewer cycles than `load_latency` are left out, where the hardware can do that.
// A miss says what the machine lacks.
Lookup<MemoryEvents> find_memory_events(u32 load_latency = MemoryEvents::default_load_latency,
                                        std::string_view pmu_folder = system_pmu_folder);

struct MemoryEventTrial {
  Lookup<MemoryEvents> events;  // A miss says why they cannot be used.
  bool was_refused = false;     // The machine lists them, and they do not open.
};

// The one decision of `c2c` and `doctor`: the machine's events, if they open for this user and for
// the target of `request`. Throws Error if that target cannot be sampled at all.
MemoryEventTrial try_memory_events(Request request,
                                   u32 load_latency = MemoryEvents::default_load_latency);

}  // namespace hotline::capture
