#pragma once

#include <functional>

#include "base/integers.h"

namespace hotline {

// The CPUs that this process may run on, so `taskset` bounds hotline's threads.
size_t usable_cpus();

// Calls `task(index, worker)` for each index below `count`, on up to usable_cpus() threads, the
// caller's among them. `worker` numbers the thread, for state that must not be shared. A task's
// exception is rethrown once all have stopped. Starting threads costs tens of microseconds.
void parallel_for(size_t count, const std::function<void(size_t index, size_t worker)>& task);

}  // namespace hotline
