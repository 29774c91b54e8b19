#include "profile/profile.h"

#include <array>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "profile/recent_samples.h"

namespace hotline::profile::profile_test {

class ProfileTest : public testing::Test {
 protected:
  void add(const std::vector<u64>& innermost_first, u32 thread_serial = 1, u64 period = 10) {
    std::vector<SampledFrame> stack;
    stack.reserve(innermost_first.size());
    for (const u64 offset : innermost_first) stack.push_back({{FileOffset(offset)}});
    const records::SampleRecord fields{.period = period};
    const process::Thread thread{{.serial = thread_serial, .comm = std::to_string(thread_serial)}};
    profile.on_sample({{}, fields, thread, {}, stack});
  }

  static std::vector<u64> stack_of(const Snapshot& snapshot, const Count& count) {
    std::vector<u64> offsets;
    for (StackId id = count.stack; id != empty_stack; id = snapshot.stacks[id].caller) {
      offsets.push_back(snapshot.stacks[id].frame.offset.value);
    }
    return offsets;
  }

  Profile profile{std::make_shared<records::RunDescription>(), nullptr};
};

TEST_F(ProfileTest, CountsEachStackOnceAndSharesOuterFrames) {
  add({3, 2, 1});
  add({4, 2, 1});
  add({3, 2, 1}, 1, 5);
  const Snapshot snapshot = profile.snapshot();
  ASSERT_EQ(snapshot.counts.size(), 2U);
  EXPECT_EQ(snapshot.counts[0].weight, (Weight{2, 15}));
  EXPECT_EQ(stack_of(snapshot, snapshot.counts[1]), (std::vector<u64>{4, 2, 1}));
  EXPECT_EQ(snapshot.stacks.size(), 5U);
}

TEST_F(ProfileTest, FadingKeepsTheShareOfAFunctionSpreadThin) {
  u64 spread_address = 1000;
  for (int refresh = 0; refresh < 100; ++refresh) {
    for (int sample = 0; sample < 75; ++sample) add({spread_address++});
    for (int sample = 0; sample < 25; ++sample) add({1});
    profile.decay(7.0 / 8);
  }
  const Snapshot snapshot = profile.snapshot();
  double spread = 0;
  double all = 0;
  for (const Count& count : snapshot.counts) {
    all += count.weight.period;
    if (snapshot.leaf_of(count).offset.value >= 1000) spread += count.weight.period;
  }
  EXPECT_NEAR(spread / all, 0.75, 0.002);
  EXPECT_LT(snapshot.counts.size(), 75U * 60);
}

TEST_F(ProfileTest, ReclaimsFadedStacksAndThreadsButNotFromASnapshot) {
  add({9, 8, 1}, 1);
  const Snapshot before = profile.snapshot();
  for (int sample = 0; sample < 1000; ++sample) add({3, 2, 1}, 2);
  profile.decay(0.001);
  add({3, 2, 1}, 2);

  const Snapshot after = profile.snapshot();
  ASSERT_EQ(after.counts.size(), 1U);
  EXPECT_DOUBLE_EQ(after.counts[0].weight.samples, 2);
  EXPECT_EQ(stack_of(after, after.counts[0]), (std::vector<u64>{3, 2, 1}));
  EXPECT_EQ(after.stacks.size(), 4U);
  ASSERT_EQ(after.threads.size(), 1U);
  EXPECT_EQ(after.threads[after.counts[0].thread].comm, "2");
  EXPECT_EQ(stack_of(before, before.counts[0]), (std::vector<u64>{9, 8, 1}));
}

class PoolingTest : public ProfileTest {
 protected:
  PoolingTest() {
    profile = Profile(std::make_shared<records::RunDescription>(), nullptr, {.most_counts = limit});
  }

  // Thread 1 has a quarter of the samples, and 5,000 others share the rest.
  void run_for_a_refresh() {
    for (u64 sample = 0; sample < 100'000; ++sample) {
      add({100 + sample % 500, 1}, random() % 4 == 0 ? 1 : 2 + random() % 5000);
      if (sample % 1000 == 0) profile.on_batch_end();
    }
  }

  static constexpr size_t limit = 8000;
  std::minstd_rand random;
};

TEST_F(PoolingTest, KeepsStacksExactAndThreadsClose) {
  run_for_a_refresh();
  const Snapshot snapshot = profile.snapshot();
  std::map<u64, double> by_leaf;
  double first_thread = 0;
  for (const Count& count : snapshot.counts) {
    by_leaf[snapshot.leaf_of(count).offset.value] += count.weight.samples;
    if (snapshot.threads[count.thread].comm == "1") first_thread += count.weight.samples;
  }
  EXPECT_TRUE(profile.is_pooling());
  EXPECT_LE(snapshot.counts.size(), limit + 1000);
  ASSERT_EQ(by_leaf.size(), 500U);
  for (const auto& [leaf, samples] : by_leaf) EXPECT_EQ(samples, 200) << leaf;
  EXPECT_NEAR(first_thread, 25'000, 2500);
}

TEST_F(PoolingTest, EndsWhenTheLoadHasFaded) {
  run_for_a_refresh();
  profile.decay(0.5);
  EXPECT_TRUE(profile.is_pooling());
  profile.decay(0.01);
  EXPECT_FALSE(profile.is_pooling());
  add({7}, 9001);
  add({7}, 9002);
  const Snapshot snapshot = profile.snapshot();
  const Count& last = snapshot.counts.back();
  EXPECT_EQ(snapshot.threads[last.thread].comm, "9002");
  EXPECT_EQ(last.weight, (Weight{1, 10}));
}

TEST_F(PoolingTest, ThinsWhereEvenTheStacksAreTooMany) {
  for (u64 sample = 0; sample < 100'000; ++sample) {
    add({sample, 1});
    if (sample % 1000 == 0) profile.on_batch_end();
  }
  const Snapshot snapshot = profile.snapshot();
  double samples = 0;
  for (const Count& count : snapshot.counts) samples += count.weight.samples;
  EXPECT_LE(snapshot.counts.size(), limit + 1000);
  EXPECT_LE(snapshot.stacks.size(), 2 * limit);
  EXPECT_NEAR(samples, 100'000, 200);
}

TEST(Thinning, KeepsEveryShareAndEveryHeavyCount) {
  // Stack 1 is heavy. Stacks 2 and 3 are spread over threads at 3 to 1, and stack 4 is a rare
  // event's.
  std::vector<Count> counts{{.stack = 1, .weight = {50'000, 50'000}}};
  std::minstd_rand random;
  for (u32 thread = 0; thread < 100'000; ++thread) {
    counts.push_back({0, thread, random() % 4 == 0 ? 3U : 2U, 0, {1, 1}});
    if (thread % 1000 == 0) counts.push_back({1, thread, 4, 0, {1, 1}});
  }
  thin(counts, 10'000);
  std::array<double, 5> periods{};
  for (const Count& count : counts) periods[count.stack] += count.weight.period;
  EXPECT_LE(counts.size(), 10'000U);
  EXPECT_EQ(periods[1], 50'000);
  EXPECT_NEAR(periods[2], 75'000, 2000);
  EXPECT_NEAR(periods[2] + periods[3], 100'000, 30);
  EXPECT_EQ(periods[4], 100);
}

TEST_F(ProfileTest, ClearingLeavesTheTotals) {
  add({1});
  profile.decay(0);
  EXPECT_TRUE(profile.snapshot().counts.empty());
  EXPECT_EQ(profile.snapshot().total.samples, 1U);
}

TEST(FingerprintIndex, TellsApartPrintsThatShareASlot) {
  constexpr u32 count = 1000;
  const auto print_of = [](u64 number) { return Fingerprint{(number / 2 << 32) - 1, number % 2}; };
  FingerprintIndex index;
  for (u32 number = 0; number < count; ++number) {
    ASSERT_EQ(std::exchange(index[print_of(number)], number), FingerprintIndex::none);
  }
  for (u32 number = 0; number < count; ++number) ASSERT_EQ(index[print_of(number)], number);
}

struct Times : SampleSink {
  std::vector<u64> seen;
  void on_sample(const Sample& sample) override {
    EXPECT_EQ(sample.stack.size(), 1 + sample.fields.time % 3);
    seen.push_back(sample.fields.time);
  }
};

TEST(RecentSamples, FillOnlyOnceInATurn) {
  RecentSamples recent(2, std::chrono::hours(1));
  for (records::SampleRecord fields; ++fields.time < 6; recent.on_batch_end()) {
    recent.on_sample({{}, fields, {}, {}, std::vector<SampledFrame>(1 + fields.time % 3)});
  }
  Times times;
  recent.replay(times);
  EXPECT_EQ(times.seen, (std::vector<u64>{1, 2}));
}

TEST(RecentSamples, AreTheNewestWhateverTheBatches) {
  constexpr size_t capacity = 10;
  RecentSamples recent(capacity);
  std::vector<u64> newest;
  records::SampleRecord fields;
  for (const int batch : {3, 0, 7, 1, 25, 1, 1, 10, 4}) {
    for (int sample = 0; sample < batch; ++sample) {
      newest.push_back(++fields.time);
      if (newest.size() > capacity) newest.erase(newest.begin());
      recent.on_sample({{}, fields, {}, {}, std::vector<SampledFrame>(1 + fields.time % 3)});
    }
    recent.on_batch_end();
    Times times;
    recent.replay(times);
    EXPECT_EQ(times.seen, newest);
  }
}

}  // namespace hotline::profile::profile_test
