// Runs a loop in anonymous memory at a fixed address, for a JIT map to name. x86-64 only.

#include <string.h>
#include <sys/mman.h>
#include <time.h>

int main(void) {
  // dec %rdi; jnz back; ret
  const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
  void* code = mmap((void*)0x70000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  memcpy(code, loop, sizeof loop);
  while (clock() < CLOCKS_PER_SEC / 5) ((void (*)(long))code)(2000000);
  return 0;
}
