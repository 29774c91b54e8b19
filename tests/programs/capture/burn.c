// burn MILLISECONDS [STATUS]: uses so much CPU time, three quarters in heavy() and the rest in
// light(), both below work().
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void churn(int rounds) {
  unsigned long value = sink;
  for (int round = 0; round < rounds; ++round) {
    value = value * 6364136223846793005ul + 1;
    __asm__ volatile("" : "+r"(value));
  }
  sink = value;
}

__attribute__((noinline)) void heavy(void) { churn(900000); }
__attribute__((noinline)) void light(void) { churn(300000); }

__attribute__((noinline)) void work(long milliseconds) {
  while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    heavy();
    light();
  }
}

int main(int argc, char** argv) {
  puts("burning");
  fflush(stdout);
  work(atol(argv[1]));
  return argc > 2 ? atoi(argv[2]) : 0;
}
