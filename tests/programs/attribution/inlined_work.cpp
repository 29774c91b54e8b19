// One function that is inlined into two others and also stands by itself, one that inlines the
// standard library, and one that calls the C library.
#include <algorithm>
#include <cstdlib>

[[gnu::always_inline]] inline long mix(long value, long by) {
  return value / by;  // The division.
}

long (*volatile mix_by_itself)(long, long) = mix;

[[gnu::noinline]] long first_host(long value, long by) { return mix(value, by) + 1; }

[[gnu::noinline]] long second_host(long value, long by) { return mix(value + 2, by) ^ 5; }

[[gnu::noinline]] long tally(const long* values, long count) {
  return std::count(values, values + count, 7);  // The count.
}

[[gnu::noinline]] long parse(const char* text) {
  return std::strtol(text, nullptr, 10) + 1;  // The call.
}

int main(int argc, char** argv) {
  const long values[]{argc, 7};
  return first_host(argc, 3) + second_host(argc, 3) + tally(values, argc) + parse(argv[0]) == 0;
}
