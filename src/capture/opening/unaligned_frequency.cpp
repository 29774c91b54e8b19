// A timer at 4000 Hz meets a loop of 1 ms at the same four points in every round, so a part of the
// loop seems to take 0% or 25% whatever it takes. In general, samples keep to a few points of a
// loop when a low harmonic of the loop's rate is also a harmonic of the timer's. The difference
// between the two is a beat: how many times a second the points drift across the gaps between them.
//
// Every frequency has loops that it does not beat against. Changing it during the run would cure
// that, but PERF_EVENT_IOC_PERIOD does not reach the events that threads have inherited, and
// samples would no longer weigh the same. So each run draws its own frequency, among those that
// beat quickly against all the round periods that programs choose. Any other loop then meets a bad
// frequency only by rare chance, which falls with the length of the run, and not again in the next
// one.

#include "capture/opening/unaligned_frequency.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace hotline::capture {
namespace {

// With more points than this in a loop, a share is off by under 3 points even with no drift.
constexpr int highest_harmonic = 32;
// A thread's timer pauses whenever the thread does, which starts the drift afresh. The harmonics
// that do most harm must beat twice as fast, to even out between those pauses.
constexpr int highest_strong_harmonic = 6;
// At this clearance, half a second of samples is as good.
constexpr double ample_clearance = 16;
constexpr int most_draws = 64;

// In Hz.
std::vector<double> round_loop_rates() {
  // Displays, and audio buffers at 48 kHz.
  std::vector<double> rates{60, 90, 120, 144, 240, 300, 360, 375, 750, 1500, 3000};
  for (int microseconds = 250; microseconds <= 20'000;) {
    rates.push_back(1e6 / microseconds);
    microseconds += microseconds < 2000 ? 50 : 250;
  }
  return rates;
}

// The slowest beat against any of the loops. A higher harmonic does less harm, and may be slower.
double clearance_of(double frequency, const std::vector<double>& loop_rates) {
  double clearance = ample_clearance;
  for (const double rate : loop_rates) {
    for (int harmonic = 1; harmonic <= highest_harmonic; ++harmonic) {
      const double nearest = frequency * std::max(std::round(harmonic * rate / frequency), 1.0);
      const double beat = std::abs(harmonic * rate - nearest);
      clearance =
          std::min(clearance, harmonic * beat / (harmonic <= highest_strong_harmonic ? 2 : 1));
    }
  }
  return clearance;
}

}  // namespace

u64 unaligned_frequency(u64 usual, u64 limit, u32 seed) {
  const u64 highest = std::min(usual + usual * 55 / 1000, limit);
  const std::vector<double> loop_rates = round_loop_rates();
  std::mt19937 random(seed);
  std::uniform_int_distribution<u64> draw(highest - highest / 20, highest);
  u64 best = highest;
  double best_clearance = 0;
  for (int count = 0; count < most_draws && best_clearance < ample_clearance; ++count) {
    const u64 frequency = draw(random);
    const double clearance = clearance_of(static_cast<double>(frequency), loop_rates);
    if (clearance <= best_clearance) continue;
    best = frequency;
    best_clearance = clearance;
  }
  return best;
}

}  // namespace hotline::capture
