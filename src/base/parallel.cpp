#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include <sched.h>

namespace hotline {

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
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) task(index, worker);
  };
  std::vector<std::future<void>> helpers;
  for (size_t worker = 1; worker < std::min(count, usable_cpus()); ++worker) {
    helpers.push_back(std::async(std::launch::async, work, worker));
  }
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace hotline
