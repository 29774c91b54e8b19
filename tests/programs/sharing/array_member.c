// A counter for each thread, in an array in the middle of a structure on the heap.
// verdict: false
// fields: Pool::done[i]

#include "harness.h"

#ifdef PADDED
enum { step = 16 };
#else
enum { step = 1 };
#endif

struct Pool {
  const char* label;
  long size;
  long done[32];
  long failed[32];
}* pool;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) {
    __atomic_fetch_add(&pool->done[(long)thread * step], 1, __ATOMIC_RELAXED);  // contended
  }
  return batch;
}

int main(int argc, char** argv) {
  pool = aligned_alloc(64, 1024);
  return run_two_threads(argc, argv, work);
}
