#pragma once

#include "base/notices.h"
#include "capture/request.h"

namespace hotline::capture {

// For a run that samples all of `sampled_cpus`: lowers the default rate until hotline, on
// `own_cpus`, can unwind the stacks of them all when they are busy, and says so.
Request with_sustainable_rate(Request request, size_t sampled_cpus, size_t own_cpus,
                              Notices& notices);

}  // namespace hotline::capture
