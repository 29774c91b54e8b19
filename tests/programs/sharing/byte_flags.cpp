// Each thread raises and lowers a one-byte flag of its own, in an array inside a heap object.
// verdict: false
// fields: Flag::busy

#include <array>
#include <atomic>
#include <memory>

#include "harness.h"

struct APART Flag {
  std::atomic<bool> busy;
};

struct LINE Pool {
  int size = 2;
  std::array<Flag, 8> flags{};
};

std::unique_ptr<Pool> pool = std::make_unique<Pool>();

static long work(int thread) {
  for (int i = 0; i < batch; ++i) pool->flags[thread].busy = i % 2 == 0;  // contended
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
