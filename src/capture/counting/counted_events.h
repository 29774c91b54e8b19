#pragma once

#include <vector>

#include "capture/events/event_names.h"
#include "capture/opening/scope.h"

namespace hotline::capture {

// What the kernel has no event for. The first three have perf's names.
enum class Figure { duration_time, user_time, system_time, waiting_time, peak_memory };

// An event of `stat`, as this machine will count it.
struct CountedEvent {
  enum class Source {
    counter,
    figure,       // Its config is a Figure.
    kernel_only,  // It happens where this user may not count.
    unsupported,
  };

  EventSpec spec;
  Source source = Source::counter;
  std::optional<Pmu::Unit> unit;
  bool is_asked_for = true;  // The user named it.
};

struct CountRequest {
  enum class Split { none, by_cpu, by_thread };

  Request request;    // Only its target, events, filters, modes and gating.
  size_t detail = 0;  // The number of -d.
  bool has_no_events = false;
  bool scales = true;
  Split split = Split::none;
};

// The request's events, or perf's defaults. Each has been tried once. Throws Error.
std::vector<CountedEvent> choose_counted_events(const CountRequest& asked, const Scope& scope,
                                                const Permissions& permissions);

}  // namespace hotline::capture
