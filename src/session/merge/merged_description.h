#pragma once

#include <memory>
#include <span>
#include <vector>

#include "session/input.h"

namespace hotline::session {

struct MergedDescription {
  // The first recording's events, and whatever else all the recordings agree on.
  records::RunDescription run;
  // Where each recording's events are among those.
  std::vector<std::vector<records::EventIndex>> event_numbers;
};

// Throws Error if the recordings are of different events.
MergedDescription describe_together(std::span<const std::unique_ptr<Input>> inputs,
                                    Notices& notices);

}  // namespace hotline::session
