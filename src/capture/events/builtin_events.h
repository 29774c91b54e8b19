#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capture/events/event_spec.h"

namespace hotline::capture {

// An event that the kernel defines for every machine, whether or not this one can count it.
struct BuiltinEvent {
  std::string_view name;
  std::string_view alias;
  u32 type = 0;
  u64 config = 0;
  std::string_view description;
};

// The hardware and software events.
std::span<const BuiltinEvent> builtin_events();

// "L1-dcache-load-misses" and the rest, in their usual spelling.
std::vector<std::string> cache_event_names();

// A hardware, software or cache event by any of its spellings, or a raw one such as "r01c2".
std::optional<EventSpec> find_builtin_event(std::string_view name);

}  // namespace hotline::capture
