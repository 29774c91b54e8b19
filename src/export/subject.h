#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/snapshot.h"

namespace hotline::exports {

// What is exported, whatever the format.
struct Subject {
  std::string name;  // Of the recording. Raw.
  profile::SharedSnapshot snapshot;
  std::vector<records::EventIndex> events;  // At least one. The samples of others are left out.
  bool inlined = true;                      // Inlined functions are frames.
  bool redact = true;                       // What is private is left out: see redaction.h.
  u64 nanoseconds = 0;                      // From the first sample to the last.
  std::optional<u64> start;                 // The first sample, in nanoseconds since 1970.

  const records::Event& event(records::EventIndex index) const {
    return snapshot->run->events[index];
  }
};

}  // namespace hotline::exports
