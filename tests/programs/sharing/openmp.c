// A histogram for each OpenMP thread, on the stack of the first.
// verdict: false
// fields: Tally::seen
// flags: -fopenmp

#include "harness.h"

// clang's omp.h is in a package of its own.
int omp_get_thread_num(void);

struct APART Tally {
  long seen;
};

int main(int argc, char** argv) {
  start(argc, argv);
  struct Tally tallies[2] LINE = {{0}, {0}};
#pragma omp parallel num_threads(2)
  {
    const int thread = omp_get_thread_num();
    if (settings.pinned) pin(thread);
    while (now() < settings.deadline) {
      for (int i = 0; i < batch; ++i) {
#pragma omp atomic
        tallies[thread].seen += 1;  // contended
      }
    }
  }
  printf("%.3f\n", settings.seconds * 2e9 / (double)(tallies[0].seen + tallies[1].seen));
  return 0;
}
