#pragma once

#include <vector>

#include "base/notices.h"
#include "capture/events/event_names.h"
#include "capture/opening/perf_event.h"
#include "capture/opening/scope.h"
#include "capture/request.h"

namespace hotline::capture {

// The request's events, as this kernel will take them. Each has been tried once, and has given up
// only what the user did not insist on. Throws Error.
std::vector<EventSpec> choose_events(const Request& request, const EventNames& names,
                                     const Scope& scope, const Permissions& permissions,
                                     Notices& notices);

// Where an event can be tried without touching the target.
Place trial_place(const EventSpec& spec, const Scope& scope);

// Tries the forms that an event may take, best first. `spec` keeps the first that opens.
Opened open_best_variant(EventSpec& spec, Place place, const Descriptor& leader);

}  // namespace hotline::capture
