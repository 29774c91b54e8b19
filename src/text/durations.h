#pragma once

#include <string>

#include "profile/snapshot.h"

namespace hotline::text {

// To three digits or so, in the unit that suits: "180 ms", "2.04 s".
std::string duration_text(double seconds);

// "2.04 s elapsed, 1.20 s of CPU time". Either is left out if the run does not tell.
std::string run_times_text(const profile::Snapshot& snapshot);

}  // namespace hotline::text
