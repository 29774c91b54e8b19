// Works steadily for SECONDS. Every PERIOD milliseconds, it does something else for LENGTH: it
// computes in compact(), or with "stall" sleeps. A LENGTH of 0 leaves it steady.
//
//   planted_bursts SECONDS PERIOD LENGTH [stall]

#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) void parse(void) {
  for (unsigned long step = 0; step < 70001; ++step) sink += step;
}

__attribute__((noinline)) void reply(void) {
  for (unsigned long step = 0; step < 30011; ++step) sink ^= step;
}

__attribute__((noinline)) void compact(double until) {
  while (now() < until) {
    for (unsigned long step = 0; step < 100003; ++step) sink -= step;
  }
}

__attribute__((noinline)) void doze(double seconds) {
  const struct timespec length = {0, (long)(seconds * 1e9)};
  nanosleep(&length, NULL);
  ++sink;
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const double start = now();
  const double end = start + strtod(argv[1], NULL);
  const double period = strtod(argv[2], NULL) / 1e3;
  const double length = strtod(argv[3], NULL) / 1e3;
  double next = start + period / 2;
  while (now() < end) {
    parse();
    reply();
    if (length == 0 || now() < next) continue;
    argc > 4 ? doze(length) : compact(next + length);
    next += period;
  }
  return 0;
}
