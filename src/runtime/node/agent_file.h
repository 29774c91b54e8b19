#pragma once

#include <string>

#include "base/lookup.h"

namespace hotline::runtime::node {

// Puts the agent under `cache` unless it is there, and returns a path that LD_PRELOAD can hold. The
// file stays, because the loader complains if it is missing, and descendants may outlive hotline.
Lookup<std::string> install_agent(const std::string& cache);

// It is mounted noexec, so no file in it can be mapped as code.
bool forbids_code(const std::string& folder);

}  // namespace hotline::runtime::node
