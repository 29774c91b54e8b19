#pragma once

#include "base/flat_map.h"
#include "capture/waits/system_call.h"
#include "records/run_description.h"

namespace hotline::capture {

// Finds the thread that a futex wait is for, where glibc has written its id into the object: the
// holder of a mutex or of a write lock, or a thread that is being joined. For one thread.
class FutexOwners {
 public:
  // Fills in what the call and the memory at its address prove of `wait`.
  std::optional<records::ThreadId> examine(records::ThreadId waiter, const SystemCall& call,
                                           records::Wait& wait);

 private:
  struct Namespace {
    bool is_ours = true;
    u64 read_at = 0;
    FlatMap<u32, i32> our_tids;
  };

  // `id` is as the waiter's process knows it, which in a container is not as we do.
  std::optional<records::ThreadId> thread_called(u32 id, records::ThreadId waiter, bool is_shared);

  FlatMap<i32, Namespace> namespaces_;  // By process.
};

}  // namespace hotline::capture
