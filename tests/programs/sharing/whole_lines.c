// Records of two lines are dealt out by member, so neither thread is ever on the other's line.
// verdict: none

#include "harness.h"

enum { record_count = 1 << 18 };
struct LINE Record {
  volatile long left;
  char gap[64];
  volatile long right;
}* records;

static long work(int thread) {
  for (int i = 0; i < record_count; ++i) *(thread ? &records[i].right : &records[i].left) += 1;
  return record_count;
}

int main(int argc, char** argv) {
  records = aligned_alloc(128, record_count * sizeof *records);
  return run_two_threads(argc, argv, work);
}
