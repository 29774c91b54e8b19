#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t value = seed, check = 0;
  for (uint64_t round = 0; round < 200000000; ++round) {
    if (round % 2 == 0) {
      value |= 0x4000000000000000;
      value = PLANTED(value / (seed | 3), value ^ seed);
    } else {
      check ^= round;
    }
    check += seed;
  }
  return value + check;
}
