#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t value = seed, check = 0;
  for (uint64_t round = 0; round < 100000000; ++round) {
    const uint64_t larger = value | 0x4000000000000000;
    value = PLANTED(larger / (round | 3), larger);
    check ^= round;
    check += seed;
  }
  return value + check;
}
