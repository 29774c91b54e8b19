#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/event.h"

namespace hotline::records {

// What one event counted in some stretch of time.
struct EventCount {
  enum class State { counted, not_counted, not_supported };

  std::string name;
  perf_event_attr attr{};
  // Where it counted, unless that is everywhere: a CPU, or a thread as "name-tid".
  std::optional<u32> cpu;
  std::string thread;
  State state = State::counted;
  double value = 0;  // In `unit`. If it was multiplexed, an estimate for all of the time.
  std::string unit;
  bool is_fractional = false;
  u64 time_enabled = 0;
  u64 time_running = 0;
};

// What a target cost beside its events. Each is empty where it is not known.
struct Usage {
  double elapsed_seconds = 0;
  std::optional<double> user_seconds;
  std::optional<double> system_seconds;
  std::optional<double> waiting_seconds;  // Elapsed less CPU time: at least so long, nothing ran.
  std::optional<double> peak_bytes;       // Of the largest process.
};

struct Counts {
  std::vector<EventCount> events;
  Usage usage;
};

}  // namespace hotline::records
