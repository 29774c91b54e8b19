#pragma once

// Include this in one file of a program, and its large tables get huge pages. Most systems give
// those only on request. Without them, page faults and TLB misses take a fifth of a report's time.

#include <cstdlib>
#include <new>

#include <sys/mman.h>

// The sanitizers need their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

// NOLINTBEGIN(misc-definitions-in-headers)
[[gnu::noinline]] void* operator new(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  void* memory = nullptr;
  if (size < huge_page) {
    memory = std::malloc(size);
  } else if (posix_memalign(&memory, huge_page, size) == 0) {
    madvise(memory, size, MADV_HUGEPAGE);
  }
  return memory != nullptr ? memory : throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
// NOLINTEND(misc-definitions-in-headers)

#endif
