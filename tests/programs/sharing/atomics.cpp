// Each thread counts in an atomic of its own, and the two are neighbours.
// verdict: false
// fields: Stats::hits Stats::misses

#include <atomic>

#include "harness.h"

struct LINE Stats {
  APART std::atomic<long> hits;
  APART std::atomic<long> misses;
} stats;

static long work(int thread) {
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) stats.hits.fetch_add(1);  // contended
  } else {
    for (int i = 0; i < batch; ++i) stats.misses.fetch_add(1);  // contended
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
