#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/filter.h"
#include "analysis/waits/deadlocks.h"
#include "analysis/waits/holding_sites.h"

namespace hotline::analysis {

// What a lock's holder was busy with, inside the function that took the lock.
struct Occupation {
  std::string_view function;  // The innermost with a name.
  records::ThreadState state{};
  double percent = 0;  // Of the time of its site.
};

// A line of code. Lists of them are heaviest first.
struct LockSite {
  NamedFrame code;
  double percent = 0;
  std::vector<Occupation> activities;  // Only for a holder.
};

struct Lock {
  std::string name;  // "Registry::mu", "lock in LockTuple", or else its address. Raw.
  std::string variable;
  records::WaitKind kind{};
  u64 address = 0;       // Zero if the lock is known only by the function that takes it.
  size_t instances = 1;  // Lesser locks of one name are added up. The address is the worst one's.
  double wait_seconds = 0;  // From falling asleep to running again.
  size_t waiting_threads = 0;
  std::vector<LockSite> waiters;

  bool reveals_holder = false;
  // Shares of both are of the time in which one was seen. `seen_percent` is how much that is.
  std::vector<LockSite> holders;
  std::vector<LockSite> wakers;
  double seen_percent = 0;
};

struct LockReport {
  profile::SharedSnapshot snapshot;
  // The most waited for first. Conditions, semaphores and barriers come after all true locks,
  // since threads mostly wait at those for work.
  std::vector<Lock> locks;
  std::vector<Deadlock> deadlocks;
  double thread_seconds = 0;  // Of all threads but the parked.
  double lock_seconds = 0;
  size_t parked_threads = 0;
};

// One thread at a time may call, and not the screen's.
class LockFinder {
 public:
  // The snapshot is of a wall-clock run, and has been through a WaitExplainer.
  LockReport find(profile::SharedSnapshot snapshot, const Filter& filter = {});

 private:
  std::optional<FrameNames> names_;
  std::optional<HoldingSites> holding_sites_;
};

}  // namespace hotline::analysis
