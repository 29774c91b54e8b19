#pragma once

// A hybrid CPU has a PMU for each type of core, so `cycles` becomes several events, such as
// cpu_core/cycles/ and cpu_atom/cycles/. Threads move between the types, so each of those events
// sees an arbitrary part of the work, and only their sum is a profile of it.

#include <span>
#include <string_view>

#include "records/event.h"

namespace hotline::records {

bool is_arm_core_pmu(std::string_view pmu);

// "cpu_atom" of "cpu_atom/cycles/u". Empty if the event's name has no type of core.
std::string_view core_type_in(std::string_view name);

// Sets each event's `core_type`, by its name.
void find_core_types(std::span<Event> events);

// Also makes one metric of the events that differ only in their type of core.
void merge_core_types(std::span<Event> events);

}  // namespace hotline::records
