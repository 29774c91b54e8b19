#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "capture/events/event_names.h"

namespace hotline::capture {

// Reads the arguments of -e, in perf's syntax:
//
//   list   = item ("," item)*
//   item   = event | [NAME] "{" event ("," event)* "}" [":" modifiers]
//   event  = NAME [":" modifiers]                      cycles:u, sched:sched_switch, r01c2
//          | (PMU | NAME) "/" terms "/" [modifiers]    cpu/event=0x3c/u, cycles/period=1000/
//          | "mem:" ADDRESS ["/" LENGTH] [":" ACCESS] [":" modifiers]
//
// With `one_group`, all the events form a single group. `filters` are by the index of their
// list. Throws Error.
std::vector<EventSpec> parse_events(std::span<const std::string> lists, const EventNames& names,
                                    bool one_group = false,
                                    const std::map<size_t, std::string>& filters = {});

// An event's name with more modifiers: "cycles" to "cycles:u", "cpu/x/p" to "cpu/x/pu".
std::string with_modifiers(const std::string& name, std::string_view modifiers);

}  // namespace hotline::capture
