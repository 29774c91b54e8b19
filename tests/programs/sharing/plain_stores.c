// Plain stores to neighbouring elements of a global array.
// verdict: false
// fields: progress[0] progress[1]

#include "harness.h"

#ifdef PADDED
enum { stride = 16 };
#else
enum { stride = 1 };
#endif

volatile long progress[2 * stride] LINE;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) progress[thread * stride] = i;  // contended
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
