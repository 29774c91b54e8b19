#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>

namespace hotline {

// One pool of threads does all the work that is spread over cores or put in the background. It
// starts a thread only when none is idle, so work that waits for other work cannot block it, and
// it ends those that have been idle for some seconds. Its threads take no signals.

// The CPUs that this process may run on, so `taskset` bounds hotline's threads.
size_t usable_cpus();

// Calls `task(index, worker)` for each index below `count`, on up to usable_cpus() threads, the
// caller's among them, and at the caller's priority. `worker` numbers the thread, for state that
// must not be shared. A task's exception is rethrown once all have stopped.
void parallel_for(size_t count, const std::function<void(size_t index, size_t worker)>& task);

// Starts `task`, which must not throw, and never waits for it. With `niceness`, it gives way to
// other threads.
void run_detached(std::function<void()> task, int niceness = 0);

// Lets go of something large on another thread, since freeing it would delay a key or the exit.
void discard(std::shared_ptr<const void> object);

// Work that goes on while its owner does something else. The destructor waits for it.
class AsyncTask {
 public:
  AsyncTask() = default;
  AsyncTask(const AsyncTask&) = delete;
  AsyncTask& operator=(const AsyncTask&) = delete;
  ~AsyncTask() { wait(); }

  // The last one must have ended. An exception ends the task, and is lost.
  void start(std::function<void()> task);
  bool is_running() const;
  void wait() const;

 private:
  std::future<void> ended_;
};

}  // namespace hotline
