#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  volatile uint64_t* table = malloc(large * sizeof *table);
  uint64_t state = seed, check = 0;
  for (uint64_t round = 0; round < 100000000; ++round) {
    state = next_random(state);
    const uint64_t slot = state >> 39;
    table[PLANTED(slot, slot & 255)] = round;
    check += slot;
    check ^= round;
  }
  return check;
}
