#pragma once

#include <string_view>

#include "capture/events/event_spec.h"
#include "capture/events/pmu.h"

namespace hotline::capture {

// Applies what stands between the slashes of "cpu/event=0x3c,period=1000/". Without a PMU, as in
// "cycles/period=1000/", only the terms that every event has are known. Throws Error.
void apply_terms(std::string_view terms, const Pmu* pmu, EventSpec& spec);

// "0x1000/8:w", which follows "mem:". Throws Error.
EventSpec parse_breakpoint(std::string_view text);

// Makes a hardware, cache or raw event count on one of a hybrid CPU's types of core.
void bind_to_core_type(const Pmu& pmu, EventSpec& spec);

}  // namespace hotline::capture
