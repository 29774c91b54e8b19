// The test puts the advice in place of each FIX, as for the other programs of this folder.

#include <pthread.h>

struct Stats {
  /*FIX*/ long hits;
  /*FIX*/ long misses;
} stats __attribute__((aligned(64)));

static void* count(void* counter) {
  for (int i = 0; i < 40000000; ++i) __atomic_fetch_add((long*)counter, 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, count, &stats.hits);
  count(&stats.misses);
  return pthread_join(other, NULL);
}
