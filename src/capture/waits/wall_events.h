#pragma once

#include <vector>

#include "records/event.h"

namespace hotline::capture {

// Makes the first event, a timer, the wall clock. Appends those whose samples hotline makes itself,
// of which the last is the WaitWatcher's.
void add_wall_events(std::vector<records::Event>& events);

}  // namespace hotline::capture
