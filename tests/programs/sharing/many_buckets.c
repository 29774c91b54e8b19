// Eighteen lines of one table are contended in the same way, so they are one finding.
// verdict: false
// fields: Bucket::reads Bucket::writes

#include "harness.h"

enum { bucket_count = 18 };
struct LINE Bucket {
  APART long reads;
  APART long writes;
} buckets[bucket_count];

static long work(int thread) {
  unsigned long state = thread;
  for (int i = 0; i < batch; ++i) {
    state = stir(state, 1);
    struct Bucket* bucket = &buckets[(state >> 20) % bucket_count];
    __atomic_fetch_add(thread ? &bucket->writes : &bucket->reads, 1, __ATOMIC_RELAXED);
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
