// Both threads read one line, and nobody writes it.
// verdict: none

#include "harness.h"

volatile long table[8] LINE;

static long work(int thread) {
  long sum = 0;
  for (int i = 0; i < batch; ++i) sum += table[(i + thread) % 8];
  KEEP(sum);
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
