#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "base/integers.h"

namespace hotline {

// glibc 2.28, which the portable build runs on, has no gettid().
inline i32 this_thread_id() { return static_cast<i32>(syscall(SYS_gettid)); }

}  // namespace hotline
