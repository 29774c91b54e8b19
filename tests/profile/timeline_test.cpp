#include <map>

#include <gtest/gtest.h>

#include "profile/profile.h"

namespace hotline::profile::timeline_test {

constexpr u64 millisecond = 1'000'000;

class TimeTest : public testing::Test {
 protected:
  void start(Detail detail) {
    auto run = std::make_shared<records::RunDescription>();
    run->events.push_back({.name = "cycles"});
    profile.emplace(run, nullptr, std::move(detail));
  }

  void add(u64 time, u64 address, u64 period = 1, MetricIndex metric = 0, i32 cpu = 0) {
    records::SampleRecord fields{.mode = records::CpuMode::user, .period = period};
    fields.time = time;
    const std::array<SampledFrame, 1> stack{{{{FileOffset(address), {}, fields.mode}}}};
    LabelSet labels;
    labels[Label::cpu].number = cpu;
    profile->on_sample({{}, fields, {{.serial = 1}}, {}, stack, true, metric, labels});
  }

  using Periods = std::map<u64, double>;
  static Periods by_address(const Snapshot& snapshot) {
    Periods periods;
    for (const Count& count : snapshot.counts)
      periods[snapshot.leaf_of(count).offset.value] += count.weight.period;
    return periods;
  }

  std::optional<Profile> profile;
};

TEST_F(TimeTest, ALiveRunKeepsTheSharesOfItsLastQuarterOfAnHour) {
  constexpr u64 second = 1'000'000'000;
  Detail detail{.most_counts = Detail::most_live_counts};
  detail.keep_times(true);
  start(detail);
  // One sample in four is at address 7, and the rest are spread wide.
  for (u64 now = 0; now < 1500; ++now) {
    for (u64 step = 0; step < 500; ++step) {
      add(now * second + step * (second / 500) + 1, step % 4 == 0 ? 7 : 100 + step);
    }
    profile->decay(0.9);
  }
  const Snapshot whole = profile->snapshot();
  EXPECT_TRUE(whole.timeline.is_thinned());
  EXPECT_LE(whole.timeline.size(), detail.most_timed_counts);
  EXPECT_TRUE(whole.slice({0, 300 * second}).counts.empty());
  const Snapshot minute = whole.slice({600 * second, 660 * second});
  EXPECT_NEAR(minute.total.samples, 30'000, 1500);
  EXPECT_NEAR(by_address(minute)[7], 7500, 750);
}

TEST_F(TimeTest, ARangeIsASnapshotOfItsSamplesAlone) {
  start({.most_timed_counts = 1 << 20});
  for (u64 time = 1; time <= 100'000; ++time) add(time, time <= 30'000 ? 7 : 8);
  const Snapshot whole = profile->snapshot();
  const Snapshot part = whole.slice({20'001, 90'000});
  EXPECT_EQ(by_address(part), (Periods{{7, 10'000}, {8, 60'000}}));
  EXPECT_EQ(part.counts.size(), 2U);
  EXPECT_EQ(part.total.user, 70'000U);
  EXPECT_EQ(part.spans.front().length(), 69'999U);
  EXPECT_EQ(by_address(whole.slice({20'001, 20'005})), (Periods{{7, 5}}));
  EXPECT_EQ(by_address(whole.slice({0, UINT64_MAX})), by_address(whole));
  EXPECT_TRUE(whole.slice({200'000, 300'000}).counts.empty());
}

TEST_F(TimeTest, BucketsWidenToStayUnderTheLimitAndLoseNoWeight) {
  start({.most_timed_counts = 1000});
  constexpr u64 samples = 400'000;
  for (u64 sample = 0; sample < samples; ++sample)
    add(sample * millisecond, (sample < samples / 2 ? 10 : 20) + sample % 2);
  const Snapshot whole = profile->snapshot();
  EXPECT_LE(whole.timeline.size(), 1000U);
  EXPECT_EQ(by_address(whole.slice({0, UINT64_MAX})), by_address(whole));

  // No more than a bucket is on the wrong side of a range's end.
  const auto bucket = static_cast<double>(whole.timeline.bucket_nanoseconds()) / millisecond;
  EXPECT_LT(bucket, samples / 100);
  Periods first_half = by_address(whole.slice({0, samples / 2 * millisecond}));
  EXPECT_EQ(first_half[10] + first_half[11], samples / 2);
  EXPECT_LE(first_half[20] + first_half[21], bucket);
}

TEST_F(TimeTest, StaysBoundedWhenEverySampleIsDifferent) {
  start({.most_timed_counts = 1000});
  for (u64 sample = 0; sample < 20'000; ++sample) add(sample * millisecond, sample);
  const Snapshot whole = profile->snapshot();
  EXPECT_LE(whole.timeline.size(), 1000U);
  double periods = 0;
  for (const auto& [address, period] : by_address(whole.slice({0, UINT64_MAX}))) periods += period;
  EXPECT_NEAR(periods, 20'000, 400);
}

TEST_F(TimeTest, OutlastsTheDecayOfALiveProfile) {
  start({.most_counts = 100, .most_timed_counts = 1000});
  add(1, 7);
  const Snapshot early = profile->snapshot();
  profile->decay(0);
  add(2, 8);
  const Snapshot late = profile->snapshot();
  EXPECT_EQ(by_address(late), (Periods{{8, 1}}));
  EXPECT_EQ(by_address(late.slice({1, 1})), (Periods{{7, 1}}));
  EXPECT_EQ(by_address(early.slice({1, 2})), (Periods{{7, 1}}));
}

TEST_F(TimeTest, ADerivedMetricAndLabelsHaveCountsOfTheirOwn) {
  start({.labels = LabelKinds().set(), .derived_metrics = {{"waiting", Unit::nanoseconds}}});
  add(1, 7, 5);
  add(2, 7, 10'000 * millisecond, 1);
  add(3, 7, 5, 0, 3);
  const Snapshot snapshot = profile->snapshot();
  ASSERT_EQ(snapshot.counts.size(), 3U);
  EXPECT_EQ(snapshot.metric(snapshot.counts[0].metric).name, "cycles");
  EXPECT_TRUE(snapshot.metric(snapshot.counts[1].metric).is_time());
  EXPECT_EQ(snapshot.counts[0].labels, snapshot.counts[1].labels);
  EXPECT_EQ(snapshot.labels_of(snapshot.counts[2])[Label::cpu].number, 3);
}

TEST(Thinning, KeepsOneLongWaitAsItIs) {
  std::vector<Count> counts(10'000, {.stack = 1, .weight = {1, 1000}});
  counts.push_back({.stack = 2, .weight = {1, 1e10}});
  thin(counts, 100);
  ASSERT_EQ(counts.back().stack, 2U);
  EXPECT_EQ(counts.back().weight, (Weight{1, 1e10}));
}

}  // namespace hotline::profile::timeline_test
