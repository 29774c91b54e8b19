// mappings COUNT: maps so many pages of code, each at a new and lower address, and works between.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { page = 4096 };

int main(int argc, char** argv) {
  char* place = (char*)0x100000000000;
  for (long left = atol(argv[argc - 1]); left > 0; --left, place -= 2 * page) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    if (mmap(place, page, PROT_READ | PROT_EXEC, flags, -1, 0) == MAP_FAILED) {
      perror("mmap");
      return 1;
    }
    for (int round = 0; round < 5000; ++round) __asm__ volatile("");
    // The kernel allows 65,530 at a time, and tells a profiler nothing of their end.
    munmap(place, page);
  }
  return 0;
}
