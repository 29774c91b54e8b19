// For the programs that tests/c2c/field_generator.cpp writes. Their data is in a protected arena,
// so each access faults, runs as a single step, and is printed as a timer sample would show it:
//
//   CASE DATA-ADDRESS REGISTER... INSTRUCTION CALLER...

#pragma once

#include <cstdio>
#include <cstdlib>
#include <new>

#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

namespace probe {

constexpr size_t arena_size = 1 << 24;
constexpr greg_t single_step = 0x100;

inline char* arena;
inline size_t used;
inline bool is_allocating;
inline int current_case;
inline int accesses;
inline void* address;

inline void protect(bool is_on) { mprotect(arena, arena_size, is_on ? 0 : PROT_READ | PROT_WRITE); }

inline void on_fault(int, siginfo_t* details, void* context) {
  address = details->si_addr;
  if (address < arena || address >= arena + arena_size) abort();
  protect(false);
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL] |= single_step;
}

inline void on_step(int, siginfo_t*, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_EFL] &= ~single_step;
  protect(true);
  // The first access, and two from later rounds of a loop.
  if (++accesses != 1 && accesses != 4 && accesses != 5) return;
  std::printf("%d %p", current_case, address);
  for (const int which :
       {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP, REG_EFL,
        REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15}) {
    std::printf(" %llx", registers[which]);
  }
  void* frames[8];
  const int depth = backtrace(frames, 8);
  // The first two are this handler and the kernel's trampoline.
  for (int frame = 2; frame < depth; ++frame) std::printf(" %p", frames[frame]);
  std::puts("");
}

inline void start() {
  arena = static_cast<char*>(
      mmap(nullptr, arena_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &action, nullptr);
  action.sa_sigaction = on_step;
  sigaction(SIGTRAP, &action, nullptr);
  backtrace(&address, 1);
}

// What `make` allocates is in the arena.
template <typename Make>
auto in_arena(Make make) {
  used = 0;
  is_allocating = true;
  auto made = make();
  is_allocating = false;
  return made;
}

template <typename Access>
void run(int number, Access access) {
  current_case = number;
  accesses = 0;
  protect(true);
  access();
  protect(false);
}

}  // namespace probe

// NOLINTBEGIN(misc-definitions-in-headers): each program is one file.
void* operator new(size_t size) {
  if (!probe::is_allocating) return std::malloc(size);
  // There is room after each object for a flexible member.
  probe::used += (size + 4096) / 16 * 16;
  return probe::arena + probe::used - (size + 4096) / 16 * 16;
}
void operator delete(void*) noexcept {}
void operator delete(void*, size_t) noexcept {}
// NOLINTEND(misc-definitions-in-headers)
