#pragma once

#include <functional>
#include <vector>

#include "profile/sample.h"
#include "records/thread_state.h"

namespace hotline::ingest {

// Where a thread was, and why.
struct Whereabouts {
  records::ThreadState state = records::ThreadState::running;
  records::Wait wait;                        // Its text is from ModuleTable::keep().
  std::vector<profile::SampledFrame> stack;  // Empty if it was not seen.
  u8 truncation = 0;
};

// A thread as it was seen at one moment.
struct Sighting {
  Whereabouts seen;
  u64 time = 0;
  // For a look, the time since the one before. For a departure, the switches that it stands for.
  u64 interval = 0;
  u64 wait_length = 0;  // Known once the wait is over.
};

// Takes so much of a thread's time, which ended at `end`.
using Bill = std::function<void(const Whereabouts&, u64 nanoseconds, u64 end)>;

// A thread that waits for a CPU after a wait is still at that wait's stack.
inline void bill_wait(const Bill& bill, const Whereabouts& seen, u64 asleep, u64 awake, u64 end) {
  if (asleep > 0) bill(seen, asleep, end - awake);
  if (awake > 0) {
    bill({records::ThreadState::runnable, seen.wait, seen.stack, seen.truncation}, awake, end);
  }
}

}  // namespace hotline::ingest
