// Spends a fifth of a second in the vdso.
#include <time.h>

int main(void) {
  struct timespec now;
  while (clock() < CLOCKS_PER_SEC / 5) {
    for (int round = 0; round < 10000; ++round) clock_gettime(CLOCK_MONOTONIC, &now);
  }
  return 0;
}
