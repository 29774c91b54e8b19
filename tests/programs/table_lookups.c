// A load from a table of constants overwrites its own index.

static const unsigned table[2] = {1, 0};

int main(void) {
  unsigned long index = 0;
  for (int step = 0; step < 20000000; ++step) {
    __asm__ volatile(".rept 8\n mov (%1,%0,4),%k0\n .endr" : "+r"(index) : "r"(table));
  }
  return (int)index;
}
