#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t* table = malloc(large * sizeof *table);
  for (uint64_t index = 0; index < large; ++index) table[index] = index;
  uint64_t state = seed, sum = 0, check = 0;
  for (uint64_t round = 0; round < 100000000; ++round) {
    state = next_random(state);
    const uint64_t slot = state >> 39;
    const uint64_t found = table[PLANTED(slot, slot & 255)];
    check ^= round;
    sum += found * 3;
  }
  return sum + check;
}
