// touch_pages PAGES SLEEPS: writes to so many fresh pages of 4 KB, and then sleeps so many times
// for 10 ms.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const size_t size = (size_t)atol(argv[1]) * 4096;
  volatile char* memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)memory, size, MADV_NOHUGEPAGE);
  for (size_t offset = 0; offset < size; offset += 4096) memory[offset] = 1;
  for (int sleeps = atoi(argv[2]); sleeps > 0; --sleeps) usleep(10000);
  return 0;
}
