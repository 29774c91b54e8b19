#pragma once

#include <vector>

#include "base/notices.h"
#include "capture/events/event_names.h"
#include "capture/opening/scope.h"
#include "capture/request.h"

namespace hotline::capture {

// The request's events, as this kernel will take them. Each has been tried once, and has given up
// only what the user did not insist on. Throws Error.
std::vector<EventSpec> choose_events(const Request& request, const EventNames& names,
                                     const Scope& scope, const Permissions& permissions,
                                     Notices& notices);

}  // namespace hotline::capture
