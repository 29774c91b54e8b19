// A histogram with a column for each thread. The twin makes the thread its first index.
// verdict: false

#include "harness.h"

enum { bins = 1 << 13 };
#ifdef PADDED
static long counts[2][bins] LINE;
#define COUNT(bin, thread) counts[thread][bin]
#else
static long counts[bins][2] LINE;
#define COUNT(bin, thread) counts[bin][thread]
#endif

static long work(int thread) {
  static __thread unsigned long seed;
  unsigned long state = seed + thread;
  for (int i = 0; i < batch; ++i) {
    state = stir(state, 1);
    COUNT((state >> 20) % bins, thread) += 1;  // contended
  }
  seed = state;
  return batch;
}

int main(int argc, char** argv) {
  const int status = run_two_threads(argc, argv, work);
  KEEP(counts);
  return status;
}
