// Two lambdas update members of a structure on main's stack, by compare and exchange.
// verdict: false
// fields: Extremes::least Extremes::most

#include <atomic>
#include <thread>

#include "harness.h"

struct LINE Extremes {
  APART std::atomic<long> least{0};
  APART std::atomic<long> most{0};
};

int main(int argc, char** argv) {
  start(argc, argv);
  Extremes extremes;
  std::thread lowering([&extremes] {
    if (settings.pinned) pin(1);
    for (long seen = 0; seen % batch != 0 || now() < settings.deadline; --seen) {
      extremes.least.compare_exchange_strong(seen, seen - 1);  // contended
    }
  });
  if (settings.pinned) pin(0);
  for (long seen = 0; seen % batch != 0 || now() < settings.deadline; ++seen) {
    extremes.most.compare_exchange_strong(seen, seen + 1);  // contended
  }
  lowering.join();
  printf("%.3f\n", settings.seconds * 2e9 / static_cast<double>(extremes.most - extremes.least));
}
