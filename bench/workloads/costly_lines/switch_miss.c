#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t state = seed, value = 1;
  for (uint64_t round = 0; round < 60000000; ++round) {
    state = next_random(state);
    switch (PLANTED(state >> 61, round & 7)) {
      case 0:
        value += round;
        break;
      case 1:
        value ^= seed;
        break;
      case 2:
        value >>= 1;
        break;
      case 3:
        value = ~value;
        break;
      case 4:
        value -= 77;
        break;
      case 5:
        value |= 9;
        break;
      case 6:
        value += value << 2;
        break;
      case 7:
        value -= round;
        break;
    }
  }
  return value + state;
}
