#pragma once

#include "records/run_description.h"

namespace hotline::perfdata {

// Names each event that has no name from its attributes, as perf does: "cycles:ppH".
void name_unnamed_events(records::RunDescription& run);

}  // namespace hotline::perfdata
