#pragma once

// Whether sampling alone could have made a difference.
//
// Samples fall on a piece of code at random, so its count is taken as Poisson. Two counts are then
// compared by the likelihood-ratio (G) test, with Yates's correction: for the period, against equal
// costs, and for the share, against equal proportions. A table has many rows, and the chance of a
// false alarm is divided among them (Bonferroni), so it is that of any false alarm in the table.

#include <span>

#include "analysis/diff/profile_diff.h"
#include "profile/sample.h"

namespace hotline::analysis {

constexpr double false_alarm_chance = 0.01;

// Samples of unequal periods say less than as many of equal ones. This measures how much less.
class PeriodSpread final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override;

  // So many samples are worth one (Kish's design effect). It is 1 where the periods are all equal.
  double of(records::EventIndex event) const;

 private:
  struct Sums {
    double samples = 0;
    double periods = 0;
    double squares = 0;
  };

  std::vector<Sums> sums_;  // By event.
};

// How one recording sampled an event.
struct Sampled {
  double samples = 0;
  double period = 0;
  double spread = 1;
  // One sample of a long wait says as much as all the looks that it could have had.
  double longest_step = std::numeric_limits<double>::infinity();

  static Sampled by_looks(const profile::Weight& whole) {
    return {whole.samples, whole.period, 2, 1e6};
  }
};

// For the rows of one table, whose samples and periods are known: fills in the rest.
void judge_changes(std::span<Change* const> changes, const Sampled& before, const Sampled& after);

}  // namespace hotline::analysis
