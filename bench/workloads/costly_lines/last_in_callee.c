#include "planted.h"

NOINLINE double scaled(double value, double factor) {
  value += 1e6;
  return PLANTED(value / factor, value);
}

NOINLINE uint64_t work(uint64_t seed) {
  double value = seed;
  uint64_t check = 0;
  for (uint64_t round = 0; round < 100000000; ++round) {
    value = scaled(value, 1.0 + seed);
    check += round;
    check ^= seed;
  }
  return check + (uint64_t)value;
}
