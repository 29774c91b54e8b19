#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t x = seed, check = 0;
  for (uint64_t round = 0; round < 80000000; ++round) {
    x += round;
    x = PLANTED((((((x * x + 3) * x + 5) * x + 7) * x + 9) * x + 11) * x, x ^ seed);
    check += round >> 2;
    check ^= x;
  }
  return check;
}
