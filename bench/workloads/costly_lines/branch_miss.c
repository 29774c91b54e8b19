#include "planted.h"

volatile uint64_t odd, even;

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t state = seed, check = 0;
  for (uint64_t round = 0; round < 120000000; ++round) {
    state = next_random(state);
    if (PLANTED(state >> 40, round) & 1) {
      odd = round;
      check += 3;
    } else {
      check ^= round;
      even = check;
    }
  }
  return check + state;
}
