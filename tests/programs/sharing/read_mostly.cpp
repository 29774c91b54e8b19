// One thread counts requests, beside the limits that the other only reads.
// verdict: false
// fields: Server::requests Server::limit

#include <atomic>

#include "harness.h"

struct LINE Server {
  APART std::atomic<long> requests;
  APART volatile long limit = 100;
} server;

static long work(int thread) {
  unsigned long state = 1;
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) server.requests.fetch_add(1);  // contended
  } else {
    for (int i = 0; i < batch; ++i) state = stir(state + server.limit, 2);  // contended
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
