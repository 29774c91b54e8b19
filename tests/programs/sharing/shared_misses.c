// Two threads update one table at random, and it is so large that they only miss the cache.
// verdict: none

#include "harness.h"

enum { cells = 1 << 23 };
static volatile long* table;

static long work(int thread) {
  static __thread unsigned long seed;
  unsigned long state = seed + thread;
  for (int i = 0; i < batch; ++i) {
    state = stir(state, 1);
    table[(state >> 20) % cells] += 1;
  }
  seed = state;
  return batch;
}

int main(int argc, char** argv) {
  table = calloc(cells, sizeof *table);
  return run_two_threads(argc, argv, work);
}
