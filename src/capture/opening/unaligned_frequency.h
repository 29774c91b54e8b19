#pragma once

#include "base/integers.h"

namespace hotline::capture {

// A frequency that does not fall into step with periodic work. It is 0.2% to 5.5% above `usual`, or
// else up to 5% below `limit`. Each run should give another `seed`.
u64 unaligned_frequency(u64 usual, u64 limit, u32 seed);

}  // namespace hotline::capture
