#pragma once

#include <vector>

#include "base/notices.h"
#include "capture/events/event_spec.h"
#include "capture/opening/scope.h"
#include "capture/request.h"

namespace hotline::capture {

// Adds to each event how it is to be sampled: rate, fields, call graph, inheritance. The first is
// also told to report threads and mappings. Throws Error.
void set_attributes(std::vector<EventSpec>& specs, const Request& request, Scope::Kind scope,
                    const Permissions& permissions, Notices& notices);

// The part of that which confines an event to the modes that were asked for, and are allowed.
void set_privilege(EventSpec& spec, const Request& request, const Permissions& permissions,
                   Notices& notices);

// Gives `to` the bits of `from` that ask for records of threads and mappings.
void copy_tracking(const perf_event_attr& from, perf_event_attr& to);

// Roughly the size of the largest sample.
u64 largest_sample_bytes(const std::vector<EventSpec>& specs);

// Roughly what a busy CPU writes to its ring in a second.
u64 bytes_per_second(const std::vector<EventSpec>& specs);

}  // namespace hotline::capture
