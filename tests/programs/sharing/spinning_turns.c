// The same, but each thread spins through the other's turn, so both are always running.
// verdict: none

#include "harness.h"

_Atomic long counts[2] LINE;
struct LINE {
  _Atomic int thread;
} turn;

static long work(int thread) {
  for (int i = 0; i < batch; ++i) KEEP(turn.thread);
  if (turn.thread != thread) return 0;
  for (int i = 0; i < 200 * batch; ++i) counts[thread] += 1;
  turn.thread = 1 - thread;
  return 200 * batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
