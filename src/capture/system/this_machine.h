#pragma once

#include "records/run_description.h"

namespace hotline::capture {

// Everything about a run on this machine but its events and build ids.
records::RunDescription describe_this_machine();

}  // namespace hotline::capture
