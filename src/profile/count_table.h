#pragma once

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::profile {

// The counts of a profile, and the stacks that they refer to.
//
// On a large machine nearly every sample is a new combination of stack, thread and CPU. So a table
// with a limit starts to pool once it is full: the samples of one stack share a count, up to a
// small part of the total, and the count goes to the thread and CPU of one of them, drawn by
// weight. The sums of stacks stay exact, and those of threads and CPUs become unbiased estimates.
class CountTable {
 public:
  explicit CountTable(std::optional<size_t> most_counts);

  // What a count is of, beside a stack.
  struct Owner {
    records::EventIndex event;
    u32 thread;
    i32 cpu;

    bool operator==(const Owner&) const = default;
  };

  // A sample like an earlier one allocates nothing.
  void add(std::span<const SampledFrame> innermost_first, Owner owner, u64 period) {
    if (innermost_first.size() > 1) hold_callers(innermost_first.subspan(1));
    Uncounted& sample = uncounted_.emplace_back();
    sample.key.leaf.frame = innermost_first.front().frame;
    sample.key.owner = owner;
    sample.period = period;
    if (uncounted_.size() == most_uncounted) settle();
  }

  // Brings counts() and stacks() up to date.
  void settle();
  const std::vector<Count>& counts() const { return counts_; }
  const std::vector<StackNode>& stacks() const { return stacks_.nodes(); }
  bool is_pooling() const { return pool_size_ > 1; }

  void fade(double factor);

  // It is over its limit, or enough has faded away for tidying to be worth its time.
  bool is_untidy() const { return faded_ * 4 > counts_.size() || is_over(counts_.size()); }
  // Forgets what has faded away, and gets under the limit. `new_thread` renumbers those in use.
  void tidy(const std::function<u32(u32)>& new_thread);

 private:
  static constexpr size_t most_uncounted = 128;

  // It holds the innermost node itself and not its id, which saves each sample a look-up.
  struct Key {
    StackNode leaf;
    Owner owner;

    bool operator==(const Key&) const = default;
    friend size_t hash_value(const Key& key) {
      return hash_of(key.owner.event, key.owner.cpu, key.owner.thread, hash_value(key.leaf));
    }
  };

  struct Uncounted {
    Key key;
    u64 period;
  };

  // Those of one of the uncounted, until they have an id.
  struct Callers {
    StackTree::Fingerprint print;
    size_t sample;
    size_t depth;
  };

  void hold_callers(std::span<const SampledFrame> callers);
  void intern_callers();
  bool is_over(size_t counts) const { return most_counts_ && counts > *most_counts_; }
  bool is_nearly_over(size_t counts) const { return is_over(counts * 4 / 3); }
  u32 index_of(const Key& key);
  u32& open_count_of(const Key& key);
  void pool(u32 index, const Key& key, const Weight& weight);
  void choose_pool_size();
  void recount(const std::vector<Count>& counts);
  void drop_unused_stacks(std::vector<Count>& counts);

  std::optional<size_t> most_counts_;
  std::vector<Count> counts_;
  StackTree stacks_;
  // Counting is mostly cache misses. Done for many samples in a row, those overlap.
  std::vector<Uncounted> uncounted_;
  std::vector<Callers> callers_;
  std::vector<SampledFrame> caller_frames_;
  FlatMap<Key, u32> indexes_;  // While pooling: of each stack's open count, with no thread or CPU.
  size_t faded_ = 0;
  double pool_size_ = 0;  // In samples.
  std::minstd_rand random_;
};

}  // namespace hotline::profile
