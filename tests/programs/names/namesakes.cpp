// Different functions that a careless profiler shows under one name. It is not run.

#include <map>
#include <string>

volatile long sink;

[[gnu::noinline]] void over(int value) { sink = value; }
[[gnu::noinline]] void over(double value) { sink = static_cast<long>(value * 3); }

using Table = std::map<std::string, long>;
[[gnu::noinline]] void wide(const Table& table, int key, long /*unused*/) {
  sink = table.size() + key;
}
[[gnu::noinline]] void wide(const Table& table, char key, long /*unused*/) {
  sink = table.size() - key;
}

[[gnu::cold, gnu::noinline]] void rare(long value) { sink = value + 7; }

[[gnu::noinline]] void parse(long count) {
  for (long next = 0; next < count; ++next) {
    if (sink == 3) {
      rare(next);
      sink = sink * next;
    }
    sink = next;
  }
}

namespace sim {

[[gnu::noinline]] void step() {
#pragma omp parallel
  sink = 1;
#pragma omp parallel
  sink = 2;
}

}  // namespace sim

int main() { return 0; }
