#include "planted.h"

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t earlier = seed, longest = 0;
  for (uint64_t round = 0; round < 40000000; ++round) {
    const uint64_t now = PLANTED(__builtin_ia32_rdtsc(), round * seed);
    const uint64_t gap = now - earlier;
    longest = gap > longest ? gap : longest;
    earlier = now;
  }
  return longest;
}
