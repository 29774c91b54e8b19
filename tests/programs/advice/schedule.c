static volatile long cells[1 << 15];

int main(void) {
#pragma omp parallel num_threads(2)
  for (int step = 0; step < 60000; ++step) {
#pragma omp for nowait /*FIX*/ schedule(static, 1)
    for (int i = 0; i < 1 << 15; ++i) cells[i] += step;
  }
  return 0;
}
