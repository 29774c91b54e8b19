// Both threads only read, but each read takes one shared lock.
// verdict: true
// fields: Registry::guard

#include <mutex>
#include <shared_mutex>

#include "harness.h"

struct LINE Registry {
  std::shared_mutex guard;
  long entries = 3;
};

Registry* registry = new Registry;

static long work(int) {
  for (int i = 0; i < batch; ++i) {
    const std::shared_lock hold(registry->guard);  // contended
    KEEP(registry->entries);
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
