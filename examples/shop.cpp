// Something for `hotline locks` and `hotline timeline` to look at: a clerk takes orders for five
// seconds, and now and then an auditor sorts the whole ledger while holding its lock.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Ledger {
  std::mutex mutex;
  std::vector<unsigned> balances = std::vector<unsigned>(1 << 21);
};

Ledger ledger;

[[gnu::noinline]] void take_order(std::minstd_rand& random) {
  const std::lock_guard lock(ledger.mutex);
  ledger.balances[random() % ledger.balances.size()] += random();
}

[[gnu::noinline]] unsigned median_balance() {
  const std::lock_guard lock(ledger.mutex);
  std::vector<unsigned> sorted = ledger.balances;
  std::sort(sorted.begin(), sorted.end());
  return sorted[sorted.size() / 2];
}

int main() {
  std::generate(ledger.balances.begin(), ledger.balances.end(), std::minstd_rand());
  const std::jthread clerk([](const std::stop_token& closing) {
    for (std::minstd_rand random; !closing.stop_requested();) {
      take_order(random);
      std::this_thread::sleep_for(1ms);
    }
  });
  unsigned median = 0;
  for (int audit = 0; audit < 5; ++audit) {
    std::this_thread::sleep_for(900ms);
    median = median_balance();
  }
  std::printf("shop: the median balance is %u\n", median);
}
