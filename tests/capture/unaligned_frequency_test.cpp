#include "capture/opening/unaligned_frequency.h"

#include <cmath>

#include <gmock/gmock.h>

namespace hotline::capture::unaligned_frequency_test {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::Le;

// By how many points an ideal timer misses the share of an eighth of a loop.
double error_of(u64 frequency, double loop_seconds, double run_seconds, double phase) {
  const auto samples = static_cast<int>(run_seconds * frequency);
  int hits = 0;
  for (int sample = 0; sample < samples; ++sample) {
    hits += std::fmod(phase + sample / (frequency * loop_seconds), 1) < 0.125 ? 1 : 0;
  }
  return std::abs(100.0 * hits / samples - 12.5);
}

TEST(UnalignedFrequency, MeasuresEveryRoundLoopWithinThreePoints) {
  ASSERT_GT(error_of(4000, 0.001, 0.5, 0.2), 12);
  for (const u64 usual : {4000, 2070}) {
    for (u32 seed = 0; seed < 10; ++seed) {
      const u64 frequency = unaligned_frequency(usual, 100'000, seed);
      for (int microseconds = 250; microseconds <= 20'000; microseconds += 250) {
        ASSERT_LT(error_of(frequency, microseconds * 1e-6, 0.5, seed / 10.0), 3)
            << frequency << " Hz, " << microseconds << " µs";
      }
    }
  }
}

TEST(UnalignedFrequency, HasNoLoopThatItAlwaysMeasuresWrongly) {
  const double in_step_with_one_run = 4.0 / unaligned_frequency(4000, 100'000, 0);
  int misses = 0;
  for (u32 seed = 1; seed <= 100; ++seed) {
    const u64 frequency = unaligned_frequency(4000, 100'000, seed);
    misses += error_of(frequency, in_step_with_one_run, 0.5, seed / 100.0) > 3 ? 1 : 0;
  }
  EXPECT_LE(misses, 5);
}

TEST(UnalignedFrequency, StaysNearTheUsualAndUnderTheKernelsLimit) {
  for (u32 seed = 0; seed < 10; ++seed) {
    EXPECT_THAT(unaligned_frequency(4000, 100'000, seed), AllOf(Ge(4001), Le(4220)));
    EXPECT_THAT(unaligned_frequency(4000, 1000, seed), AllOf(Ge(950), Le(999)));
  }
  EXPECT_EQ(unaligned_frequency(4000, 1, 0), 1);
}

}  // namespace
}  // namespace hotline::capture::unaligned_frequency_test
