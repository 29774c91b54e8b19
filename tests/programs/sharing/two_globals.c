// Two unrelated globals, which the linker put side by side.
// verdict: false
// fields: bytes_in bytes_out

#include "harness.h"

__attribute__((section(".data.counters"))) LINE volatile int spare = 1;
__attribute__((section(".data.counters"))) APART volatile int bytes_in = 1;
__attribute__((section(".data.counters"))) APART volatile int bytes_out = 1;

static long work(int thread) {
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) bytes_in ^= i;  // contended
  } else {
    for (int i = 0; i < batch; ++i) bytes_out ^= i;  // contended
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
