// Both threads poll a flag that is written once, at the end.
// verdict: none

#include "harness.h"

struct LINE {
  _Atomic int requested;
} stop;

static long work(int thread) {
  long polls = 0;
  while (!stop.requested) {
    if (++polls % batch == 0 && thread == 0 && now() >= settings.deadline) stop.requested = 1;
  }
  return polls;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
