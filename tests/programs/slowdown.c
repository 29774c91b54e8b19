// Two functions that cost the same when ROUNDS is 1.

static unsigned long stir(unsigned long state, long steps) {
  for (long step = 0; step < steps; ++step) state = (state ^ (state >> 29)) * 0xbf58476d1ce4e5b9UL;
  return state;
}

__attribute__((noipa, flatten)) unsigned long steady(unsigned long state) {
  return stir(state, 100000);
}

__attribute__((noipa, flatten)) unsigned long planted(unsigned long state) {
  return stir(state, ROUNDS * 100000L);
}

int main(void) {
  unsigned long state = 1;
  for (int turn = 0; turn < 200; ++turn) state = planted(steady(state));
  return state == 0;
}
