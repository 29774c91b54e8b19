// OpenMP deals out the cells of an array one at a time. The twin deals out blocks.
// verdict: false
// fields: cells[i]
// flags: -fopenmp
// twin: true

#include "harness.h"

#ifdef PADDED
#define SCHEDULE schedule(static)
#else
#define SCHEDULE schedule(static, 1)
#endif

enum { cell_count = 1 << 15 };

int main(int argc, char** argv) {
  start(argc, argv);
  volatile long* cells = calloc(cell_count, sizeof *cells);
  long steps = 0;
  for (; now() < settings.deadline; ++steps) {
#pragma omp parallel for SCHEDULE num_threads(2)
    for (int i = 0; i < cell_count; ++i) cells[i] += steps;  // contended
  }
  printf("%.3f\n", settings.seconds * 1e9 / (double)(steps * cell_count));
  free((void*)cells);
  return 0;
}
