#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// A gzipped perftools.profiles.Profile. Each event has two values: its samples, then their periods.
std::string pprof_profile(const Subject& subject);

}  // namespace hotline::exports
