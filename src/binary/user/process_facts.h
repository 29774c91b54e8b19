#pragma once

#include <optional>

#include "base/address.h"

namespace hotline::binary {

// What /proc says about a running process.
struct ProcessFacts {
  i32 inner_pid = 0;  // As the process itself knows it.
  u32 user = 0;
  i64 started_ns = 0;  // By the clock that dates files.

  // Nothing if it has gone.
  static std::optional<ProcessFacts> of(i32 pid);
};

// A pid in a recording may since have come to mean another process, but hardly one that has the
// same address mapped.
bool still_maps(i32 pid, ProcessAddress address);

}  // namespace hotline::binary
