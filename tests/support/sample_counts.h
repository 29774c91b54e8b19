#pragma once

#include <map>
#include <string>

#include "support/subprocess.h"

namespace hotline::test {

// Sample counts by the cells of a flat report's row, joined with '|': "burn|[.] heavy".
using SampleCounts = std::map<std::string, long>;

// `report` is hotline's or perf's command up to its input: {"perf", "report", "-i", FILE}. The
// rows of several events are added up. A pipe must have no group of events.
SampleCounts count_samples(const Arguments& report, const std::string& sort_keys,
                           const RunOptions& options = {});

long total_of(const SampleCounts& counts);

}  // namespace hotline::test
