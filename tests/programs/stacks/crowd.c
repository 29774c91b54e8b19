// crowd THREADS MILLISECONDS: so many threads, all runnable at once for so long. Three quarters of
// the time is in heavy().
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_barrier_t start;
static long end;

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define SPIN(rounds) \
  for (int round = 0; round < (rounds); ++round) __asm__ volatile("imul %%eax, %%eax" ::: "eax")

__attribute__((noipa)) void heavy(void) { SPIN(90000); }
__attribute__((noipa)) void light(void) { SPIN(30000); }

static void* work(void* unused) {
  pthread_barrier_wait(&start);
  while (milliseconds() < end) {
    heavy();
    light();
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  end = milliseconds() + atol(argv[2]);
  pthread_barrier_init(&start, NULL, atoi(argv[1]));
  pthread_t thread;
  for (int count = atoi(argv[1]); count > 0; --count) pthread_create(&thread, NULL, work, NULL);
  pthread_exit(NULL);
}
