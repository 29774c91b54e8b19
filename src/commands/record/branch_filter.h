#pragma once

#include <string_view>

#include "base/integers.h"

namespace hotline::commands {

// The argument of -j, such as "any_call,u", as PERF_SAMPLE_BRANCH_* bits. Throws Error.
u64 parse_branch_filter(std::string_view list);

}  // namespace hotline::commands
