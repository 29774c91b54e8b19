#pragma once

#include <array>
#include <functional>
#include <optional>
#include <random>
#include <vector>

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
  explicit CountTable(std::optional<size_t> most_counts) : most_counts_(most_counts) {}

  // What a count is of, beside a stack.
  struct Owner {
    records::EventIndex event;
    u32 thread;
    i32 cpu;
  };

  // A sample like an earlier one allocates nothing.
  [[gnu::always_inline]] void add(std::span<const SampledFrame> innermost_first, Owner owner,
                                  u64 period) {
    const std::span<const SampledFrame> callers = innermost_first.subspan(1);
    const Frame& leaf = innermost_first.front().frame;
    const Fingerprint print = fingerprint_of(callers);
    const Fingerprint key = key_of(print.followed_by(leaf), owner);
    indexes_.prefetch(key);
    uncounted_[waiting_++] = {key, print, leaf, owner, static_cast<u32>(callers.size()), period};
    if (!callers.empty()) hold(callers);
    if (waiting_ == uncounted_.size()) settle();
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
  static constexpr size_t most_uncounted = 32;

  struct Uncounted {
    Fingerprint key;
    Fingerprint callers;
    Frame leaf;
    Owner owner;
    u32 depth;  // Of its callers.
    u64 period;
  };

  // While pooling, it leads to the stack's open count, whatever the thread and the CPU.
  Fingerprint key_of(const Fingerprint& stack, Owner owner) const {
    const u64 place = u64{owner.thread} << 32 | static_cast<u32>(owner.cpu);
    return stack.followed_by(is_pooling() ? 0 : place, owner.event);
  }

  void hold(std::span<const SampledFrame> callers);
  bool is_over(size_t counts) const { return most_counts_ && counts > *most_counts_; }
  bool is_nearly_over(size_t counts) const { return is_over(counts * 4 / 3); }
  u32 add_count(StackId stack, Owner owner);
  void add_weight(u32 index, const Fingerprint& key, Owner owner, const Weight& weight);
  void pool(u32 index, const Fingerprint& key, Owner owner, const Weight& weight);
  void choose_pool_size();
  void recount(const std::vector<Count>& counts);
  void drop_unused_stacks(std::vector<Count>& counts);

  std::optional<size_t> most_counts_;
  std::vector<Count> counts_;
  StackTree stacks_;
  // Counting is mostly cache misses. Done for many samples in a row, those overlap.
  std::array<Uncounted, most_uncounted> uncounted_{};
  size_t waiting_ = 0;
  std::vector<SampledFrame> caller_frames_;
  FingerprintIndex indexes_;
  size_t faded_ = 0;
  double pool_size_ = 0;  // In samples.
  std::minstd_rand random_;
};

}  // namespace hotline::profile
