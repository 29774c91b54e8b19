#include "planted.h"

uint64_t owner;

NOINLINE uint64_t work(uint64_t seed) {
  uint64_t changes = 0;
  for (uint64_t round = 0; round < 150000000; ++round) {
    const uint64_t wanted = (round >> 3) ^ seed;
    const uint64_t before = PLANTED(__atomic_exchange_n(&owner, wanted, __ATOMIC_ACQ_REL), round);
    if (before != wanted) {
      ++changes;
    }
  }
  return changes;
}
