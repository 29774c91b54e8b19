// Three functions inlined into one another, around an instruction that tests find by its bytes.
// They look for the comments too.

#include <unistd.h>

#ifndef PLACEMENT
#define PLACEMENT
#endif

volatile int counter;

namespace shop {

[[gnu::always_inline]] inline void inner(int step) {
  asm volatile(".long 0x4c544f48, 0x21454e49");  // inner's line
  counter = counter + step;
}

template <typename T>
[[gnu::always_inline]] inline void middle(T step) {
  inner(step + 1);  // middle's line
  counter = counter * 3;
}

// The linker drops it, and leaves its DWARF at address zero, reaching over the real code.
void unused(int step) {
  asm volatile(".skip 100000");
  counter = step;
}

[[gnu::noinline, gnu::used]] PLACEMENT void outer(int step) {
  middle<long>(step);  // outer's line
  counter = counter - 1;
}

}  // namespace shop

int main(int argc, char** /*argv*/) {
  if (argc > 100) shop::outer(argc);
  return getpid() == 0;
}
