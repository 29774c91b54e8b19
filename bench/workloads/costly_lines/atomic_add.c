#include "planted.h"

uint64_t counter;

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t check = 0;
  for (uint64_t round = 0; round < 100000000; ++round) {
    const uint64_t step = round & 3;
    PLANTED(__atomic_fetch_add(&counter, step, __ATOMIC_SEQ_CST), check += step);
    check += round;
    check ^= seed;
  }
  return check + counter;
}
