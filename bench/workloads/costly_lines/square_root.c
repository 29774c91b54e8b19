#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  double value = seed;
  uint64_t check = 0;
  for (uint64_t round = 0; round < 80000000; ++round) {
    const double shifted = value + 1234.5;
    value = PLANTED(__builtin_sqrt(shifted), shifted);
    check += round;
    check ^= seed;
  }
  return check + (uint64_t)value;
}
