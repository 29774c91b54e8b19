// A library that moves the program's code to anonymous memory as it is loaded, as the helpers do
// that put code on huge pages. With OTHER_CODE, the copy differs from the file.

#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int move_code(struct dl_phdr_info* program, size_t size, void* unused) {
  for (const ElfW(Phdr)* segment = program->dlpi_phdr;
       segment < program->dlpi_phdr + program->dlpi_phnum; ++segment) {
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
    const size_t lead = segment->p_vaddr % 4096;
    char* const start = (char*)(program->dlpi_addr + segment->p_vaddr - lead);
    const size_t length = lead + segment->p_memsz;
    char* const saved = memcpy(malloc(length), start, length);
    mmap(start, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(start, saved, length);
#ifdef OTHER_CODE
    start[length - 1] ^= 1;  // The return of the last function, which runs only at exit.
#endif
    mprotect(start, length, PROT_READ | PROT_EXEC);
  }
  return 1;
}

__attribute__((constructor)) static void on_load(void) { dl_iterate_phdr(move_code, NULL); }

#ifdef OTHER_CODE
static void leave(void) { _Exit(0); }
int puts(const char* text) { return atexit(leave); }
#endif
