// Calls for made-up samples to be in. When it is run, it works and naps by turns.
#include <algorithm>

#include <unistd.h>

volatile long total;

#define KEPT extern "C" __attribute__((noipa))

KEPT void parse() { total = total * 3 + 1; }
KEPT void sweep() { total = total * 5 + 2; }
KEPT void hash(int seed) { total = total * 7 + seed; }

KEPT void compact() {
  sweep();
  total = total + 1;
}

KEPT void serve() {
  parse();
  total = total + 2;
  compact();
  total = total + 3;
}

template <int Number>
__attribute__((noipa)) void client() {
  hash(Number);
  total = total + 4;
}

KEPT void hash_all(const int* seeds, int count) {
  std::for_each(seeds, seeds + count, hash);
  total = total + 5;
}

KEPT void nap() {
  usleep(60'000);
  total = total + 6;
}

template <int... Numbers>
__attribute__((always_inline)) inline void clients() {
  (client<Numbers>(), ...);
}

int main(int count, char** /*arguments*/) {
  for (int round = 0; round < 5; ++round) {
    for (int request = 0; request < 2'000'000; ++request) serve();
    nap();
  }
  clients<0, 1, 2, 3, 4, 5, 6, 7>();
  hash_all(&count, count > 0 ? 1 : 0);
}
