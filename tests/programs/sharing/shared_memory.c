// Two processes count in one shared page, which each has at a different address.
// verdict: false
// fields: Board::parent Board::child

#include "harness.h"

// After the harness, which asks for the GNU extensions.
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct Board {
  APART atomic_long parent;
  APART atomic_long child;
};

struct Board* board;

static long work(int process) {
  if (process == 0) {
    for (int i = 0; i < batch; ++i) board->parent += 1;  // contended
  } else {
    for (int i = 0; i < batch; ++i) board->child += 1;  // contended
  }
  return batch;
}

int main(int argc, char** argv) {
  start(argc, argv);
  const int file = memfd_create("board", 0);
  if (ftruncate(file, 4096) != 0) return 1;
  board = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (fork() == 0) {
    board = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    work_until_deadline(work, 1);
    return 0;
  }
  printf("%.3f\n", work_until_deadline(work, 0));
  wait(NULL);
  return 0;
}
