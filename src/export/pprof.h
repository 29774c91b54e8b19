#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// A gzipped perftools.profiles.Profile. Each event has two values: its samples, then their periods.
std::string pprof_profile(const Subject& subject);

// The same for a store of profiles, which has no binaries to look into, and labels of its own. Code
// with no name is called after its object, and threads are not told apart. Debug information is
// read only for `subject.inlined`.
std::string pprof_profile_for_store(const Subject& subject);

}  // namespace hotline::exports
