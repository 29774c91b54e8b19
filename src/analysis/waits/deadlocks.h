#pragma once

#include <string>
#include <vector>

#include "analysis/calls/frame_names.h"

namespace hotline::analysis {

// One thread of a deadlock. It waits for the next, and the last for the first.
struct DeadlockLink {
  i32 tid = 0;
  std::string thread_name;
  NamedFrame code;
  std::string waits_for;  // "mutex Account::mu", "join"
  u64 address = 0;
};

using Deadlock = std::vector<DeadlockLink>;

// The cycles that ingest has proved. `names` are as for waiting_site().
std::vector<Deadlock> find_deadlocks(const profile::Snapshot& snapshot, const FrameNames& names);

}  // namespace hotline::analysis
