#include "planted.h"

static uint64_t add(uint64_t value) { return value + 3; }
static uint64_t flip(uint64_t value) { return ~value; }
static uint64_t shift(uint64_t value) { return value >> 1; }
static uint64_t mask(uint64_t value) { return value ^ 85; }
uint64_t (*steps[])(uint64_t) = {add, flip, shift, mask};

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t state = seed, check = 0;
  for (uint64_t round = 0; round < 60000000; ++round) {
    state = next_random(state);
    const uint64_t result = steps[PLANTED(state >> 62, seed & 3)](round);
    check += result;
    check ^= round;
  }
  return check + state;
}
