#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint32_t* next = malloc(large * sizeof *next);
  for (uint32_t index = 0; index < large; ++index) next[index] = (index * 1664525u + 12345) % large;
  uint64_t at = seed, check = 0;
  for (uint64_t round = 0; round < 6000000; ++round) {
    at = PLANTED(next[at], at ^ round);
    check += round;
    check ^= at;
  }
  return check;
}
