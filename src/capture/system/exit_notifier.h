#pragma once

#include "base/file.h"

namespace hotline::capture {

// A descriptor that becomes readable when the process has exited, and goes on meaning that process
// when its number is reused. It reaps nothing. A failure leaves its cause in errno.
Descriptor exit_notifier_of(i32 pid);

bool kernel_has_pidfd_open();

}  // namespace hotline::capture
