// A counter that both threads use, beside one for each.
// verdict: mixed
// fields: Jobs::issued Jobs::done[0] Jobs::done[1]

#include <atomic>

#include "harness.h"

struct LINE Jobs {
  std::atomic<long> issued;
  std::atomic<long> done[2];
} jobs;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) {
    jobs.issued.fetch_add(1);  // contended
    stir(1, 10);
    jobs.done[thread].fetch_add(1);  // contended
    stir(1, 10);
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
