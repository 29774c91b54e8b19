#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <latch>
#include <mutex>
#include <set>

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/requirements.h"

namespace hotline::parallel_test {

TEST(ParallelFor, RunsEachIndexOnceEvenWhenNested) {
  std::vector<std::atomic<int>> runs(50 * 50);
  parallel_for(50, [&](size_t outer, size_t /*worker*/) {
    parallel_for(50, [&](size_t inner, size_t worker) {
      runs[50 * outer + inner] += worker < usable_cpus() ? 1 : 2;
    });
  });
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), std::ssize(runs));
}

TEST(ParallelFor, UsesTheSameThreadsAgain) {
  NEEDS(two_cpus());
  std::mutex mutex;
  std::set<pid_t> threads;
  for (int loop = 0; loop < 500; ++loop) {
    std::latch both(2);
    parallel_for(2, [&](size_t /*index*/, size_t /*worker*/) {
      both.arrive_and_wait();
      const std::lock_guard lock(mutex);
      threads.insert(gettid());
    });
  }
  EXPECT_GE(threads.size(), 2U);
  EXPECT_LT(threads.size(), 50U);
}

TEST(ParallelFor, RethrowsATasksException) {
  const auto fail_once = [](size_t index, size_t /*worker*/) {
    if (index == 700) throw std::range_error("planted");
  };
  EXPECT_THROW(parallel_for(1000, fail_once), std::range_error);
}

TEST(ThreadPool, ATaskThatGivesWayLeavesOthersTheirPriority) {
  const auto nice_of_task = [](int niceness) {
    const auto nice = std::make_shared<std::promise<int>>();
    std::future<int> result = nice->get_future();
    run_detached([nice] { nice->set_value(getpriority(PRIO_PROCESS, 0)); }, niceness);
    return result.get();
  };
  const int own = getpriority(PRIO_PROCESS, 0);
  EXPECT_EQ(nice_of_task(5), std::min(own + 5, 19));
  EXPECT_EQ(nice_of_task(0), own);
}

}  // namespace hotline::parallel_test
