// Neighbouring atomics, but both threads are on one CPU.
// verdict: none

#include "harness.h"

_Atomic long counts[2] LINE;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) counts[thread] += 1;
  return batch;
}

int main(int argc, char** argv) {
  pin(0);
  return run_two_threads(argc, argv, work);
}
