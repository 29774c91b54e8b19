#pragma once

#include <deque>
#include <vector>

#include "base/flat_map.h"
#include "records/run_description.h"

namespace hotline::capture {

// Whose turn it is to be looked at. Threads that have run lately come round often, and parked ones
// seldom, so that thousands of those cost next to nothing.
class LookSchedule {
 public:
  // It has run, or has yet to be seen.
  void note_activity(records::ThreadId thread, u64 now);
  // It was seen in the same wait as last time. In a crowd, it then gives up its place at once.
  void note_stillness(i32 tid);
  void forget(i32 tid) { threads_.erase(tid); }

  // The threads of the next round.
  std::vector<records::ThreadId> take_turns(u64 now);
  bool has_active_threads() const { return !active_.empty(); }

 private:
  struct Entry {
    i32 pid = 0;
    u64 active_until = 0;
    bool is_queued = false;
  };

  FlatMap<i32, Entry> threads_;
  // Either may still hold a thread that has left it.
  std::deque<i32> active_;
  std::deque<i32> all_;
  u64 next_parked_turn_ = 0;
};

}  // namespace hotline::capture
