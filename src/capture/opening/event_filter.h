#pragma once

#include <fmt/format.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "base/file.h"
#include "capture/events/event_spec.h"

namespace hotline::capture {

// Gives an open event the filter of its spec, if it has one. Throws Error.
inline void apply_filter(const EventSpec& spec, const Descriptor& event) {
  if (spec.filter.empty() ||
      ioctl(event.get(), PERF_EVENT_IOC_SET_FILTER, spec.filter.c_str()) == 0)
    return;
  if (spec.tracepoint.empty()) {
    throw Error(fmt::format("{} cannot be filtered", spec.event.name),
                "put --filter after the -e of a tracepoint");
  }
  throw Error(
      fmt::format("the kernel refuses the filter '{}' for {}", spec.filter, spec.event.name),
      fmt::format("compare the fields that events/{}/format in tracefs lists, as in "
                  "'common_pid != 1'",
                  spec.tracepoint));
}

}  // namespace hotline::capture
