#include "analysis/diff/noise.h"

#include <algorithm>
#include <cmath>

namespace hotline::analysis {
namespace {

// With fewer, the test is not to be trusted. Such rows also take none of the others' chance.
constexpr double least_samples_to_test = 10;

// One recording's side of a test, in independent samples.
struct Evidence {
  double count = 0;
  double step = 0;   // The period that one of them stands for.
  double whole = 0;  // As many as the whole recording would be.
};

// A recording with no samples at all is taken to have had the other's rate.
Evidence evidence_of(const Amount& amount, const Sampled& run, const Sampled& other) {
  const Sampled& rate = run.period > 0 ? run : other;
  const double mean =
      amount.period > 0 ? amount.period / amount.samples : rate.period / rate.samples;
  const double step = std::min(mean, rate.longest_step) * rate.spread;
  return {amount.period / step, step, run.period / step};
}

double log_likelihood(double observed, double expected) {
  return observed > 0 ? observed * std::log(observed / expected) : 0;
}

// Half of G, for two counts that ought to be in the ratio of their exposures.
double misfit(double one, double one_exposure, double other, double other_exposure) {
  const double sum = one + other;
  const double expected = sum * one_exposure / (one_exposure + other_exposure);
  const double corrected = one - std::clamp(one - expected, -0.5, 0.5);
  return log_likelihood(corrected, expected) + log_likelihood(sum - corrected, sum - expected);
}

// G has the chi-squared distribution with one degree of freedom.
double chance_of(double misfit) { return std::erfc(std::sqrt(std::max(misfit, 0.0))); }

void test_change(Change& change, const Evidence& before, const Evidence& after, double limit) {
  change.period_is_noise =
      chance_of(misfit(before.count, 1 / before.step, after.count, 1 / after.step)) >= limit;
  const double inside = misfit(before.count, before.whole, after.count, after.whole);
  const double outside =
      misfit(before.whole - before.count, before.whole, after.whole - after.count, after.whole);
  change.share_is_noise = chance_of(inside + outside) >= limit;
}

}  // namespace

void PeriodSpread::on_sample(const profile::Sample& sample) {
  if (sample.metric >= sums_.size()) sums_.resize(sample.metric + 1);
  const auto period = static_cast<double>(sample.fields.period);
  Sums& sums = sums_[sample.metric];
  sums = {sums.samples + 1, sums.periods + period, sums.squares + period * period};
}

double PeriodSpread::of(records::EventIndex event) const {
  if (event >= sums_.size() || sums_[event].periods == 0) return 1;
  const Sums& sums = sums_[event];
  return sums.samples * sums.squares / (sums.periods * sums.periods);
}

void judge_changes(std::span<Change* const> changes, const Sampled& before, const Sampled& after) {
  const auto can_test = [&](const Change* change) {
    const double looks = (change->before.period + change->after.period) / after.longest_step;
    return before.period + after.period > 0 &&
           std::max(change->before.samples + change->after.samples, looks) >= least_samples_to_test;
  };
  const auto tests = static_cast<double>(std::ranges::count_if(changes, can_test));
  for (Change* change : changes) {
    if (before.period > 0) change->before.percent = 100 * change->before.period / before.period;
    if (after.period > 0) change->after.percent = 100 * change->after.period / after.period;
    if (!can_test(change)) continue;
    test_change(*change, evidence_of(change->before, before, after),
                evidence_of(change->after, after, before), false_alarm_chance / tests);
  }
}

}  // namespace hotline::analysis
