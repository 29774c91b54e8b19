// Usage: switching pair | parked
//
// pair    Two threads hand a byte back and forth, with some microseconds of work between.
//         It prints the nanoseconds for each handover.
// parked  2,000 threads wait at a condition. It prints a line once they do, and never ends.

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { handovers = 100000, work_between = 8000, parked_threads = 2000 };

static int pipes[2][2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void* play(void* side) {
  const int own = side != NULL;
  char byte = 0;
  unsigned long state = 1;
  for (int turn = 0; turn < handovers / 2 && read(pipes[own][0], &byte, 1) == 1; ++turn) {
    for (int step = 0; step < work_between; ++step) {
      state = state * state + 7;
      __asm__ volatile("" : "+r"(state));
    }
    if (write(pipes[!own][1], &byte, 1) != 1) break;
  }
  return NULL;
}

static void* park(void* unused) {
  pthread_mutex_lock(&mutex);
  for (;;) pthread_cond_wait(&condition, &mutex);
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc > 1 && strcmp(argv[1], "parked") == 0) {
    for (int count = 0; count < parked_threads; ++count) pthread_create(&thread, NULL, park, NULL);
    puts("parked");
    fflush(stdout);
    park(NULL);
  }
  if (pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0 || write(pipes[0][1], "", 1) != 1) return 1;
  const double start = now();
  pthread_create(&thread, NULL, play, &thread);
  play(NULL);
  pthread_join(thread, NULL);
  printf("%f\n", (now() - start) / handovers);
  return 0;
}
