#pragma once

#include <string_view>

#include "capture/events/event_spec.h"

namespace hotline::capture {

// Made only of modifier letters, as in "cycles:upp".
bool are_modifiers(std::string_view text);

// Throws Error.
void apply_modifiers(std::string_view modifiers, EventSpec& spec);

}  // namespace hotline::capture
