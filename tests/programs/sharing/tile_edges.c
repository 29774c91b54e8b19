// Each thread has half of every row, and the halves meet inside a line. The twin splits by rows.
// verdict: false

#include "harness.h"

enum { rows = 512, row_length = 24 };
static volatile double field[rows][row_length] LINE;

static long work(int thread) {
#ifdef PADDED
  for (int row = thread * rows / 2; row < (thread + 1) * rows / 2; ++row) {
    for (int column = 0; column < row_length; ++column)
#else
  for (int row = 0; row < rows; ++row) {
    for (int column = thread * row_length / 2; column < (thread + 1) * row_length / 2; ++column)
#endif
      field[row][column] += 1;  // contended
  }
  return rows * row_length / 2;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
