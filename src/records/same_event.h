#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/run_description.h"

namespace hotline::records {

// Both count the same thing, in some mode that they have in common. They may be from different
// machines, and may differ in rate, precision and what their samples hold.
bool is_same_event(const Event& one, const Event& other);

// Both count in the same of user code and the kernel.
bool has_same_modes(const Event& one, const Event& other);

// For each event of `run`, the same one of `other`, if it has it. None is taken twice, and those
// that are no metric have no match.
std::vector<std::optional<EventIndex>> match_events(const RunDescription& run,
                                                    const RunDescription& other);

// "cycles and instructions", of the events that are metrics.
std::string event_list(const RunDescription& run);

}  // namespace hotline::records
