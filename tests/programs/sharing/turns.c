// Neighbouring atomics, but the threads sleep through each other's turns of a millisecond or two.
// verdict: none

#include "harness.h"

// After the harness, which asks for the GNU extensions.
#include <semaphore.h>

_Atomic long counts[2] LINE;
sem_t turns[2] LINE;

static long work(int thread) {
  sem_wait(&turns[thread]);
  for (int i = 0; i < 100 * batch; ++i) counts[thread] += 1;
  sem_post(&turns[1 - thread]);
  if (now() >= settings.deadline) sem_post(&turns[1 - thread]);
  return 100 * batch;
}

int main(int argc, char** argv) {
  sem_init(&turns[0], 0, 1);
  sem_init(&turns[1], 0, 0);
  return run_two_threads(argc, argv, work);
}
