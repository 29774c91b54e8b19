// Each thread has a mutex of its own, on the heap. The accesses are inside the C library.
// verdict: false
// fields: Queues::inbound Queues::outbound

#include <mutex>

#include "harness.h"

struct LINE Queues {
  APART std::mutex inbound;
  APART std::mutex outbound;
};

Queues* queues = new Queues;

static long work(int thread) {
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) const std::lock_guard hold(queues->inbound);  // contended
  } else {
    for (int i = 0; i < batch; ++i) const std::lock_guard hold(queues->outbound);  // contended
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
