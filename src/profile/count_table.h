#pragma once

#include <array>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "profile/stack_tree.h"
#include "profile/timeline.h"

namespace hotline::profile {

// The counts of a profile, in all and by time, and the stacks that they refer to.
//
// On a large machine nearly every sample is a new combination of stack, thread and CPU. So a table
// with a limit starts to pool once it is full: the samples of one stack share a count, up to a
// small part of the total, and the count goes to the thread and labels of one of them, drawn by
// weight. The sums of stacks stay exact, and those of threads and labels become unbiased estimates.
class CountTable {
 public:
  CountTable(std::optional<size_t> most_counts, Timeline timeline)
      : most_counts_(most_counts), timeline_(std::move(timeline)) {}

  // What a count is of, beside a stack.
  struct Owner {
    MetricIndex metric;
    u32 thread;
    u32 labels;
  };

  // A sample like an earlier one allocates nothing, unless its time is kept.
  [[gnu::always_inline]] void add(std::span<const SampledFrame> innermost_first, const Owner& owner,
                                  const Weight& weight, u64 time) {
    const std::span<const SampledFrame> callers = innermost_first.subspan(1);
    const Fingerprint of_callers = fingerprint_of(callers);
    const Fingerprint key = key_of(of_callers.followed_by(innermost_first.front().frame), owner);
    indexes_.prefetch(key);
    BufferedSample& sample = buffer_[buffered_++];
    sample.key = key;
    sample.callers = of_callers;
    sample.leaf = innermost_first.front().frame;
    sample.owner = owner;
    sample.depth = callers.size();
    sample.weight = weight;
    sample.time = time;
    if (!callers.empty()) buffer_callers(callers);
    if (buffered_ == buffer_.size()) flush();
  }

  // Counts the buffered samples. The next three are up to date only after it.
  void flush();
  const std::vector<Count>& counts() const { return counts_; }
  const std::vector<StackNode>& stacks() const { return stacks_.nodes(); }
  const Timeline& sealed_timeline();

  void forget_times_before(u64 time) { timeline_.forget_before(time); }
  bool is_pooling() const { return pool_size_ > 1; }

  void decay(double factor);
  // It is over its limit, or so much has decayed to nothing that compacting is worth its time.
  bool needs_compaction() const {
    return negligible_ * 4 > counts_.size() || is_over(counts_.size());
  }
  // Evicts the negligible counts and the stacks that only they use, and gets under the limit.
  // `new_thread` renumbers the threads that are still in use.
  void compact(const std::function<u32(u32)>& new_thread);

 private:
  static constexpr size_t buffer_size = 32;

  struct BufferedSample {
    Fingerprint key;
    Fingerprint callers;
    Frame leaf;
    Owner owner;
    u32 depth;  // Of its callers.
    Weight weight;
    u64 time;
  };

  // While pooling, it leads to the stack's open count, whatever the thread and the labels.
  Fingerprint key_of(const Fingerprint& stack, const Owner& owner) const {
    return stack.followed_by(is_pooling() ? 0 : u64{owner.thread} << 32 | owner.labels,
                             owner.metric);
  }
  void buffer_callers(std::span<const SampledFrame> callers);
  bool is_over(size_t counts) const { return most_counts_ && counts > *most_counts_; }
  bool is_nearly_over(size_t counts) const { return is_over(counts * 4 / 3); }
  u32 find_or_add(const BufferedSample& sample, const SampledFrame* callers);
  u32 add_count(StackId stack, Owner owner);
  void add_weight(u32 index, const Fingerprint& key, Owner owner, const Weight& weight);
  void pool(u32 index, const Fingerprint& key, Owner owner, const Weight& weight);
  bool is_negligible(const Count& count) const;
  void choose_pool_size();
  void recount(const std::vector<Count>& counts);

  std::optional<size_t> most_counts_;
  std::vector<Count> counts_;
  Timeline timeline_;
  StackTree stacks_;
  // Counting is mostly cache misses. Done for many samples in a row, those overlap.
  std::array<BufferedSample, buffer_size> buffer_{};
  size_t buffered_ = 0;
  std::vector<SampledFrame> buffered_callers_;
  FingerprintIndex indexes_;
  size_t negligible_ = 0;
  std::vector<Weight> totals_;  // By metric, before the last decay.
  double pool_size_ = 0;        // In samples.
  std::minstd_rand random_;
};

// Reduces `counts` to about `most`, as if fewer samples had been taken.
//
// Dropping the light ones would starve whatever is spread thin. So this is systematic sampling by
// weight: a metric's total is cut into equal steps, and a count of a step or more stays as it is.
// Lighter ones are lined up, and the one that completes each step is given the whole step. Any set
// of counts, such as a function's, keeps its expected sum.
void thin(std::vector<Count>& counts, size_t most);

}  // namespace hotline::profile
