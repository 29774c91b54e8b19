// An array of spin locks, of which each thread takes one.
// verdict: false
// fields: Bucket::lock

#include "harness.h"

struct APART Bucket {
  pthread_spinlock_t lock;
};

struct Bucket buckets[2] LINE;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) {
    pthread_spin_lock(&buckets[thread].lock);  // contended
    pthread_spin_unlock(&buckets[thread].lock);
  }
  return batch;
}

int main(int argc, char** argv) {
  for (int i = 0; i < 2; ++i) pthread_spin_init(&buckets[i].lock, PTHREAD_PROCESS_PRIVATE);
  return run_two_threads(argc, argv, work);
}
