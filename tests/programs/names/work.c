// One busy function, called WORK, as a program or a library.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef WORK
#define WORK first_work
#endif

static __attribute__((noinline)) void WORK(void) {
  for (volatile int turn = 0; turn < 2000000; ++turn) {
  }  // the busy line
}

void run(double seconds) {
  const clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
  while (clock() < end) WORK();
}

// work SECONDS
int main(int argc, char** argv) {
  puts("started");
  fflush(stdout);
  run(argc > 1 ? atof(argv[1]) : 0.2);
  return 0;
}
