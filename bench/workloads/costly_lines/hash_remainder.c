#include "planted.h"

static uint32_t buckets[1021];

static inline uint64_t bucket_of(uint64_t key, uint64_t size) {
  key |= 0x7000000000000000;
  return PLANTED(key % size, key & 511);
}

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t key = seed;
  for (uint64_t round = 0; round < 80000000; ++round) {
    const uint64_t bucket = bucket_of(key, 1014 + seed);
    ++buckets[bucket];
    key = bucket + round;
  }
  return key + buckets[seed];
}
