#include <atomic>
#include <thread>
#include <vector>

struct /*FIX*/ Slot {
  std::atomic<long> total;
};

[[gnu::noinline]] void count(std::vector<Slot>& slots, int own) {
  for (int i = 0; i < 40'000'000; ++i) ++slots[own].total;
}

int main() {
  std::vector<Slot> slots(2);
  std::thread other([&] { count(slots, 1); });
  count(slots, 0);
  other.join();
}
