// One atomic for every few hundred rounds of hashing: a few percent of the run.
// verdict: false
// fields: Miner::blocks

#include <atomic>

#include "harness.h"

struct APART Miner {
  std::atomic<long> blocks;
};

Miner miners[2] LINE;

static long work(int thread) {
  unsigned long state = 1;
  for (int i = 0; i < batch / 40; ++i) {
    state = stir(state, 600);
    miners[thread + zero_after(state)].blocks.fetch_add(1);  // contended
  }
  return batch / 40;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
