#include "planted.h"

typedef float Floats __attribute__((vector_size(16)));
enum { count = 256 };
Floats a[count], b[count], result[count];

NOINLINE uint64_t work(uint64_t seed) {
  for (int index = 0; index < count; ++index) a[index] = b[index] += (float)(seed + index);
  Floats sum = {0};
  for (int round = 0; round < 600000; ++round) {
    for (int index = 0; index < count; ++index) {
      const Floats x = a[index];
      const Floats y = b[index];
      const Floats ratio = PLANTED(x / y / (x + y) / y, x + y);
      result[index] = ratio;
    }
    sum += result[round % count];
  }
  return (uint64_t)sum[0];
}
