// A library with one function, which -DNAME names.
void NAME(void) {
  for (volatile int round = 0; round < 200000; ++round) {
  }
}
