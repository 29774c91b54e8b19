#pragma once

#include "base/flat_map.h"
#include "profile/sample.h"

namespace hotline::analysis {

// Tells the threads that only wait for work from those whose waits are the story.
//
// A thread is parked if it hardly runs, and is seldom woken from a wait for an event. A sleep or a
// read may well be why a program is slow, so those count only for a pool that waits in one place.
// A few such threads drown nothing, and if all are so, there is nothing else to see.
class ParkedThreads {
 public:
  using Id = std::pair<u32, i32>;  // The recording and the thread.

  // For a sample of `wall-clock`.
  void add(u32 recording, const profile::Sample& sample);
  void decay(double factor);
  FlatSet<Id> find() const;

 private:
  struct Times {
    double all = 0;
    double running = 0;
    profile::Weight for_events;
    profile::Weight in_pool;
    u64 pool = 0;  // A digest of the stack.
  };

  FlatMap<Id, Times> times_;
};

}  // namespace hotline::analysis
