// Two threads take every other element of an array that is far larger than any cache.
// verdict: false
// fields: values[i]

#include "harness.h"

enum { value_count = 1 << 24 };
volatile double* values;
pthread_barrier_t barrier;

static void* sweep(void* argument) {
  const long thread = (long)argument;
  static long sweeps LINE;
  static volatile int is_over LINE;
  if (settings.pinned) pin((int)thread);
  while (!is_over) {
#ifdef PADDED
    for (long i = thread * value_count / 2; i < (thread + 1) * value_count / 2; ++i)
#else
    for (long i = thread; i < value_count; i += 2)
#endif
      values[i] = values[i] * 0.5 + 1;  // contended
    if (pthread_barrier_wait(&barrier) != 0) {
      ++sweeps;
      is_over = now() > settings.deadline;
    }
    pthread_barrier_wait(&barrier);
  }
  const double seconds = now() - settings.deadline + settings.seconds;
  if (thread == 0) printf("%.3f\n", seconds * 1e9 / (double)(sweeps * value_count));
  return NULL;
}

int main(int argc, char** argv) {
  values = malloc(value_count * sizeof *values);
  for (long i = 0; i < value_count; ++i) values[i] = 1;
  start(argc, argv);
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t other;
  pthread_create(&other, NULL, sweep, (void*)1);
  sweep(NULL);
  return pthread_join(other, NULL);
}
