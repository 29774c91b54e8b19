// periodic MICROSECONDS MILLISECONDS: for so many milliseconds, runs a loop of that period by the
// clock, with an eighth of each round in short_part() and the rest in long_part().
#include <stdlib.h>
#include <time.h>

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline __attribute__((always_inline)) void spin_until(long end) {
  while (now() < end) {
    for (long round = 0, value = end; round < 300; ++round) {
      value *= value;
      __asm__ volatile("" : "+r"(value));
    }
  }
}

__attribute__((noipa)) void short_part(long end) { spin_until(end); }
__attribute__((noipa)) void long_part(long end) { spin_until(end); }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long period = atol(argv[1]) * 1000;
  const long end = now() + atol(argv[2]) * 1000000;
  for (long start = now(); start < end; start += period) {
    short_part(start + period / 8);
    long_part(start + period);
  }
}
