#pragma once

#include "analysis/filter.h"

namespace hotline::text {

// Lines that start with '#', for above a table: the elapsed time, and for a wall-clock run, what
// the threads that `filter` admits spent most of it on.
std::string times_comment(const profile::Snapshot& snapshot, const analysis::Filter& filter);

}  // namespace hotline::text
