// Touches some pages, and then spins in a function that was inlined.
volatile unsigned long sink;
char pages[64 << 12];

static inline __attribute__((always_inline)) void mix(unsigned long value) {
  sink += value * value;
}

__attribute__((noinline)) void heavy(void) {
  for (unsigned long round = 0; round < 40000000; ++round) mix(round);
}

int main(void) {
  for (unsigned page = 0; page < sizeof pages; page += 4096) pages[page] = 1;
  heavy();
  return sink == 1;
}
