// Each program has one line that takes most of its time. With -DCHEAP that line does something
// cheap instead, which shows how much it cost.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef CHEAP
#define PLANTED(costly, cheap) cheap
#else
#define PLANTED(costly, cheap) costly
#endif

#define NOINLINE __attribute__((noinline))

static inline uint64_t next_random(uint64_t state) {
  return state * 6364136223846793005u + 1442695040888963407u;
}

// Far more than any cache holds.
enum { large = 1 << 25 };

uint64_t work(uint64_t seed);

int main(int argc, char** argv) {
  printf("%s %lu\n", argv[0], work(argc + 6));
  return 0;
}
