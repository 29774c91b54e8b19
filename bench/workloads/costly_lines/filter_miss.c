#include "planted.h"

enum { count = 1 << 20 };
uint8_t values[count], kept[count];

NOINLINE uint64_t work(uint64_t seed) {
  for (int index = 0; index < count; ++index) values[index] = (seed = next_random(seed)) >> 56;
  uint64_t total = 0;
  for (int round = 0; round < 150; ++round) {
    uint8_t* end = kept;
    for (int index = 0; index < count; ++index) {
      const uint8_t value = values[index];
      if (value >= PLANTED(128, 255)) {
        *end = value;
        ++end;
      }
    }
    total += end - kept;
  }
  return total;
}
