// Two processes count at one address, each in its own copy.
// verdict: none

#include "harness.h"

// After the harness, which asks for the GNU extensions.
#include <sys/wait.h>
#include <unistd.h>

_Atomic long counts[2] LINE;

static long work(int process) {
  for (int i = 0; i < batch; ++i) counts[process] += 1;
  return batch;
}

int main(int argc, char** argv) {
  start(argc, argv);
  const int child = fork() == 0;
  const double nanoseconds = work_until_deadline(work, child);
  if (child) return 0;
  wait(NULL);
  printf("%.3f\n", nanoseconds);
  return 0;
}
