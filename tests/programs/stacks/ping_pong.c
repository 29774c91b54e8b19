// ping_pong MILLISECONDS: spins for so long in calm(), and then for as much CPU time in turns(),
// where it yields to another thread all the while. Run it on one CPU.
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

static clock_t end;

static inline __attribute__((always_inline)) void spin(void) {
  for (int round = 0; round < 10000; ++round) __asm__ volatile("imul %%eax, %%eax" ::: "eax");
}

__attribute__((noipa)) void calm(void) {
  while (clock() < end) spin();
}

__attribute__((noipa)) void* turns(void* unused) {
  for (; clock() < end; sched_yield()) spin();
  return unused;
}

int main(int argc, char** argv) {
  end = atol(argv[argc - 1]) * (CLOCKS_PER_SEC / 1000);
  calm();
  end *= 2;
  pthread_t other;
  pthread_create(&other, NULL, turns, NULL);
  turns(NULL);
  return pthread_join(other, NULL);
}
