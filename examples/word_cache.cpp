// Two threads serve look-ups from a shared table, and keep statistics. It is slower
// than it should be: `hotline c2c -- ./word_cache` says why. -DFIXED builds the cure.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <thread>
#include <vector>

struct Cache {
  std::vector<std::uint32_t> slots = std::vector<std::uint32_t>(4096);
#ifdef FIXED
  alignas(64) std::atomic<long> lookups = 0;
  alignas(64) std::atomic<long> checks = 0;
#else
  std::atomic<long> lookups = 0;
  std::atomic<long> checks = 0;
#endif

  std::uint32_t& slot_of(std::uint32_t word) { return slots[word * 2654435761U >> 20]; }
};

alignas(64) Cache cache;

constexpr std::uint32_t requests = 60'000'000;

long serve() {
  long hits = 0;
  for (std::uint32_t word = 0; word < requests; ++word) {
    hits += cache.slot_of(word % 5000) == word % 5000 ? 1 : 0;
    ++cache.lookups;
  }
  return hits;
}

long audit() {
  long empty = 0;
  for (std::uint32_t word = 0; word < requests; ++word) {
    empty += cache.slot_of(word) == 0 ? 1 : 0;
    ++cache.checks;
  }
  return empty;
}

int main() {
  for (std::uint32_t word = 0; word < 3000; ++word) cache.slot_of(word) = word;
  const auto start = std::chrono::steady_clock::now();
  long empty = 0;
  std::thread auditor([&empty] { empty = audit(); });
  const long hits = serve();
  auditor.join();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%ld hits, %ld empty slots seen, in %.2f s\n", hits, empty, taken.count());
}
