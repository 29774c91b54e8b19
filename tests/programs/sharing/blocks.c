// Each thread sweeps its own half of an array. The halves meet in the middle of one line.
// verdict: none

#include "harness.h"

enum { half = (1 << 14) + 3 };
static volatile long cells[2 * half] LINE;

static long work(int thread) {
  for (int i = thread * half; i < (thread + 1) * half; ++i) cells[i] += i;
  return half;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
