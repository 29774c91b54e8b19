#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include <sched.h>
#include <sys/resource.h>

#include "base/unsignalled_thread.h"

namespace hotline {
namespace {

constexpr std::chrono::seconds longest_idle_time{2};

class ThreadPool {
 public:
  // It is never destroyed, because a detached task may outlive main().
  static ThreadPool& instance() {
    static auto* const pool = new ThreadPool;
    return *pool;
  }

  // On Linux each thread has a nice value of its own, which it cannot lower again. So each value
  // has its own queue and threads.
  void submit(std::function<void()> task, int niceness) {
    const int nice = getpriority(PRIO_PROCESS, 0) + niceness;
    const std::lock_guard lock(mutex_);
    Queue& queue = queues_[nice];
    if (queue.idle_threads <= queue.tasks.size()) {
      start_thread(queue, nice);
      ++queue.idle_threads;
    }
    queue.tasks.push_back(std::move(task));
    queue.has_tasks.notify_one();
  }

 private:
  struct Queue {
    std::deque<std::function<void()>> tasks;
    std::condition_variable has_tasks;
    size_t idle_threads = 0;
  };

  void start_thread(Queue& queue, int nice) {
    thread_without_signals<std::thread>([this, &queue, nice] { serve(queue, nice); }).detach();
  }

  void serve(Queue& queue, int nice) {
    setpriority(PRIO_PROCESS, 0, nice);
    std::unique_lock lock(mutex_);
    while (
        queue.has_tasks.wait_for(lock, longest_idle_time, [&] { return !queue.tasks.empty(); })) {
      std::function<void()> task = std::move(queue.tasks.front());
      queue.tasks.pop_front();
      --queue.idle_threads;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      ++queue.idle_threads;
    }
    --queue.idle_threads;
  }

  std::mutex mutex_;
  std::map<int, Queue> queues_;
};

// Helpers may get their turn after the loop has ended, so they share its state, and its caller
// waits only for those that have joined in.
class ParallelLoop {
 public:
  ParallelLoop(size_t count, const std::function<void(size_t, size_t)>& task)
      : count_(count), task_(task) {}

  void work(size_t worker) {
    std::unique_lock lock(mutex_);
    if (next_ >= count_) return;
    ++working_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (size_t index = next_++; index < count_; index = next_++) task_(index, worker);
    } catch (...) {
      failure = std::current_exception();
      next_ = count_;
    }
    lock.lock();
    if (!failure_) std::swap(failure_, failure);
    if (--working_ == 0) has_ended_.notify_all();
  }

  void finish() {
    std::unique_lock lock(mutex_);
    has_ended_.wait(lock, [this] { return working_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  size_t count_;
  const std::function<void(size_t, size_t)>& task_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable has_ended_;
  size_t working_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

size_t usable_cpus() {
  // Asked once, so that state sized by it stays large enough.
  static const size_t count = [] {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
      return std::max<size_t>(1, std::thread::hardware_concurrency());
    }
    return static_cast<size_t>(CPU_COUNT(&allowed));
  }();
  return count;
}

void parallel_for(size_t count, const std::function<void(size_t index, size_t worker)>& task) {
  const auto loop = std::make_shared<ParallelLoop>(count, task);
  try {
    for (size_t worker = 1; worker < std::min(count, usable_cpus()); ++worker) {
      run_detached([loop, worker] { loop->work(worker); });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // With no more threads to be had, those that there are do it all.
  }
  loop->work(0);
  loop->finish();
}

void run_detached(std::function<void()> task, int niceness) {
  ThreadPool::instance().submit(std::move(task), niceness);
}

void discard(std::shared_ptr<const void> object) {
  run_detached([object = std::move(object)]() mutable { object.reset(); });
}

void AsyncTask::start(std::function<void()> task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(std::move(task));
  ended_ = packaged->get_future();
  run_detached([packaged] { (*packaged)(); });
}

bool AsyncTask::is_running() const {
  return ended_.valid() && ended_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void AsyncTask::wait() const {
  if (ended_.valid()) ended_.wait();
}

}  // namespace hotline
