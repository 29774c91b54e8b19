#pragma once

#include <set>

#include "analysis/waits/lock_namer.h"
#include "analysis/waits/wait_frames.h"

namespace hotline::analysis {

// Finds the function that took a lock, in a stack of the thread that holds it. The innermost
// function is mostly just some work that it calls. For one thread.
class HoldingSites {
 public:
  explicit HoldingSites(const binary::ModuleTable& modules)
      : modules_(modules), code_(modules), namer_(modules) {}

  // `takers` are the functions that were seen to wait for the lock. `names` are as for
  // waiting_site().
  StackSite find(const profile::Snapshot& snapshot, const profile::Count& count, FrameNames& names,
                 std::string_view lock, const std::set<std::string_view>& takers);

 private:
  // What the function's code says of a place in it.
  struct Holding {
    std::optional<profile::Frame> taken_at;  // A call that took a lock, with no release since.
    std::string lock;                        // The name of that lock, if it has one.
  };

  const Holding& holding_at(const profile::Frame& frame);

  const binary::ModuleTable& modules_;
  sharing::CodeReader code_;
  LockNamer namer_;
  FlatMap<profile::Frame, Holding> holdings_;
};

}  // namespace hotline::analysis
