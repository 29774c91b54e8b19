// Sums for each thread, in a vector of small structures.
// verdict: false
// fields: Partial::sum

#include <vector>

#include "harness.h"

struct APART Partial {
  long sum;
  long count;
};

std::vector<Partial> partials(8);
int first_in_line;

__attribute__((noinline)) static void add(std::vector<Partial>& all, int slot, long value) {
  all[slot].sum += value;  // contended
  KEEP(&all);
  all[slot].count += 1;
}

static long work(int thread) {
  for (int i = 0; i < batch; ++i) add(partials, first_in_line + thread, i);
  return batch;
}

int main(int argc, char** argv) {
  while (reinterpret_cast<size_t>(&partials[first_in_line]) % 64 != 0) ++first_in_line;
  return run_two_threads(argc, argv, work);
}
