#include "planted.h"

volatile uint64_t published;

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t check = 0;
  for (uint64_t round = 0; round < 60000000; ++round) {
    published = round;
    PLANTED(__atomic_thread_fence(__ATOMIC_SEQ_CST), );
    check += round ^ seed;
    check ^= check >> 7;
  }
  return check;
}
