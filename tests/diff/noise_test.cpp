#include "analysis/diff/noise.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

namespace hotline::analysis::noise_test {

// One table, from each row's samples in the two recordings.
std::vector<Change> judged(const std::vector<std::pair<double, double>>& counts,
                           double old_period = 1, double new_period = 1, double spread = 1) {
  std::vector<Change> changes;
  Sampled before{.spread = spread};
  Sampled after{.spread = spread};
  for (const auto& [old_count, new_count] : counts) {
    changes.push_back({{old_count, old_count * old_period}, {new_count, new_count * new_period}});
    before = {before.samples + old_count, before.period + old_count * old_period, spread};
    after = {after.samples + new_count, after.period + new_count * new_period, spread};
  }
  std::vector<Change*> pointers;
  for (Change& change : changes) pointers.push_back(&change);
  judge_changes(pointers, before, after);
  return changes;
}

// Of so uneven a split, or a worse one, by the tosses of a fair coin.
double exact_chance(int fewer, int more) {
  const int all = fewer + more;
  double tail = 0;
  for (int heads = 0; heads <= fewer; ++heads) {
    tail += std::exp(std::lgamma(all + 1) - std::lgamma(heads + 1) - std::lgamma(all - heads + 1) -
                     all * std::log(2));
  }
  return 2 * tail;
}

TEST(Noise, AgreesWithTheExactBinomialTest) {
  for (const int fewer : {0, 1, 3, 10, 40, 200, 1000}) {
    for (int more = std::max(fewer, 10); more < 2 * fewer + 30; ++more) {
      const double chance = exact_chance(fewer, more);
      if (std::abs(chance / false_alarm_chance - 1) < 0.2) continue;
      EXPECT_EQ(judged({{fewer, more}})[0].period_is_noise, chance >= false_alarm_chance)
          << fewer << " against " << more;
    }
  }
}

TEST(Noise, OneTableInAHundredHasAFalseAlarm) {
  constexpr int tables = 1000;
  std::mt19937 random(1);
  for (const double rate : {1.0, 4.0}) {
    int period_alarms = 0;
    int share_alarms = 0;
    for (int table = 0; table < tables; ++table) {
      std::vector<std::pair<double, double>> counts;
      for (int rank = 1; rank <= 60; ++rank) {
        counts.emplace_back(std::poisson_distribution(300.0 / rank)(random),
                            std::poisson_distribution(rate * 300 / rank)(random));
      }
      const std::vector<Change> changes = judged(counts, rate, 1);
      period_alarms += !std::ranges::all_of(changes, &Change::period_is_noise);
      share_alarms += !std::ranges::all_of(changes, &Change::share_is_noise);
    }
    EXPECT_LE(period_alarms, 1.5 * tables * false_alarm_chance) << rate;
    EXPECT_LE(share_alarms, 1.5 * tables * false_alarm_chance) << rate;
  }
}

TEST(Noise, AFixChangesTheSharesOfOthersButNotTheirTime) {
  const std::vector<Change> changes = judged({{3000, 100}, {1000, 1020}});
  EXPECT_FALSE(changes[0].period_is_noise);
  EXPECT_TRUE(changes[1].period_is_noise);
  EXPECT_FALSE(changes[1].share_is_noise);
}

TEST(Noise, ALongerRunChangesTimeButNotShares) {
  const Change change = judged({{3000, 6050}, {1000, 1990}})[0];
  EXPECT_FALSE(change.period_is_noise);
  EXPECT_TRUE(change.share_is_noise);
}

TEST(Noise, UnequalPeriodsSayLess) {
  EXPECT_FALSE(judged({{100, 200}})[0].period_is_noise);
  EXPECT_TRUE(judged({{100, 200}}, 1, 1, 20)[0].period_is_noise);
}

TEST(Noise, AnEventThatStoppedHappeningIsNoNoise) {
  const Change change = judged({{50, 0}})[0];
  EXPECT_FALSE(change.period_is_noise);
  EXPECT_EQ(change.after.percent, 0);
}

}  // namespace hotline::analysis::noise_test
