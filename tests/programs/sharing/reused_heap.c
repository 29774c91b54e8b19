// Both threads are always busy, and each frees its block for the other to get.
// verdict: none

#include "harness.h"

static pthread_mutex_t lock LINE = PTHREAD_MUTEX_INITIALIZER;
static _Atomic long* free_block;

static _Atomic long* new_block(void) { return aligned_alloc(128, 128); }

static long work(int thread) {
  static _Thread_local _Atomic long* block;
  if (block == NULL) block = new_block();
  for (int i = 0; i < 200 * batch; ++i) block[thread] += 1;
  pthread_mutex_lock(&lock);
  _Atomic long* used = block;
  block = free_block;
  free_block = used;
  pthread_mutex_unlock(&lock);
  return 200 * batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
