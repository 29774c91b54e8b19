// A reader reaches its data by a global pointer and a call, and its load overwrites the result.
// verdict: false
// fields: Entry::limit Entry::uses
// flags: -O0

#include <vector>

#include "harness.h"

struct LINE Entry {
  APART long limit;
  APART long uses;
};

std::vector<Entry>* entries;

static long work(int thread) {
  long total = 0;
  if (thread == 0) {
    for (int i = 0; i < batch; ++i) __atomic_fetch_add(&(*entries)[1].uses, 1, __ATOMIC_RELAXED);
    return batch;
  }
  for (int i = 0; i < batch; ++i) total += (*entries)[1 + (total >> 62)].limit;  // contended
  return batch + total;
}

int main(int argc, char** argv) {
  entries = new std::vector<Entry>(3);
  return run_two_threads(argc, argv, work);
}
