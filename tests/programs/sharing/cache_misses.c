// One thread that misses the cache on nearly every access.
// verdict: none

#include "harness.h"

enum { cells = 1 << 23 };
static long* table;

static long work(int thread) {
  static unsigned long state;
  for (int i = 0; i < batch; ++i) {
    state = stir(state, 1);
    table[(state >> 20) % cells] += thread + 1;
  }
  return batch;
}

int main(int argc, char** argv) {
  start(argc, argv);
  table = calloc(cells, sizeof *table);
  printf("%.3f\n", work_until_deadline(work, 0));
  return 0;
}
