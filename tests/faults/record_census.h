#pragma once

#include <string>

#include "base/integers.h"

namespace hotline::test::faults {

// Two recorders of one target, on an event that does not depend on time, are offered the same
// records. So `from_kernel + lost` must be the same for both, however much either lost.
struct RecordCensus {
  u64 from_kernel = 0;  // Samples, mappings, names, forks and exits.
  u64 lost = 0;
  u64 added_exits = 0;  // By hotline, for threads whose own was lost.
};

RecordCensus take_census(const std::string& recording);

}  // namespace hotline::test::faults
