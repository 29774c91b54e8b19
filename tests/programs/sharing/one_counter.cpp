// Both threads count in one atomic.
// verdict: true
// fields: total

#include <atomic>

#include "harness.h"

std::atomic<long> total LINE;

static long work(int) {
  for (int i = 0; i < batch; ++i) total.fetch_add(1);  // contended
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
