// Each thread updates a 16-byte vector of its own.
// verdict: false
// fields: Bodies::sun Bodies::moon

#include "harness.h"

typedef float Vector __attribute__((vector_size(16)));

struct LINE Bodies {
  APART volatile Vector sun;
  APART volatile Vector moon;
} bodies;

static long work(int thread) {
  const Vector step = {1, 2, 3, 4};
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) bodies.sun = step * (float)i;  // contended
  } else {
    for (int i = 0; i < batch; ++i) bodies.moon = step * (float)i;  // contended
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
