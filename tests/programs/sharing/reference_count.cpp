// Both threads copy one shared_ptr.
// verdict: true
// fields: _M_use_count

#include <memory>

#include "harness.h"

std::shared_ptr<long> limit LINE = std::make_shared<long>(7);

static long work(int) {
  for (int i = 0; i < batch; ++i) KEEP(std::shared_ptr<long>(limit).get());  // contended
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
