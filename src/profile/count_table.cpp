#include "profile/count_table.h"

#include <algorithm>
#include <utility>

#include "profile/thinning.h"

namespace hotline::profile {
namespace {

// A function spread over so many addresses that each has a single sample loses this much of its
// weight by having faded counts forgotten.
constexpr double faded_away = 1.0 / 256;

bool has_faded(const Count& count) { return count.weight.samples < faded_away; }

}  // namespace

void CountTable::hold(std::span<const SampledFrame> callers) {
  caller_frames_.insert(caller_frames_.end(), callers.begin(), callers.end());
}

void CountTable::settle() {
  std::array<u32, most_uncounted> indexes;
  const SampledFrame* callers = caller_frames_.data();
  for (size_t next = 0; next < waiting_; callers += uncounted_[next++].depth) {
    const Uncounted& sample = uncounted_[next];
    u32& index = indexes_[sample.key];
    if (index == FingerprintIndex::none) [[unlikely]] {
      const StackId caller = stacks_.intern({callers, sample.depth}, sample.callers);
      index = add_count(stacks_.intern({sample.leaf, caller}), sample.owner);
    }
    indexes[next] = index;
    __builtin_prefetch(&counts_[index], 1);
  }
  for (size_t next = 0; next < waiting_; ++next) {
    const Uncounted& sample = uncounted_[next];
    add_weight(indexes[next], sample.key, sample.owner, {1, static_cast<double>(sample.period)});
  }
  waiting_ = 0;
  caller_frames_.clear();
}

u32 CountTable::add_count(StackId stack, Owner owner) {
  counts_.push_back({owner.event, owner.thread, stack, owner.cpu});
  return counts_.size() - 1;
}

inline void CountTable::add_weight(u32 index, const Fingerprint& key, Owner owner,
                                   const Weight& weight) {
  if (is_pooling()) {
    pool(index, key, owner, weight);
  } else {
    counts_[index].weight += weight;
  }
}

// `index` was the stack's open count, but may have been closed since.
void CountTable::pool(u32 index, const Fingerprint& key, Owner owner, const Weight& weight) {
  const auto is_full = [&](const Count& count) {
    return count.weight.samples > 0 && count.weight.samples + weight.samples > pool_size_;
  };
  if (is_full(counts_[index])) {
    u32& open = indexes_[key];
    if (is_full(counts_[open])) open = add_count(counts_[open].stack, owner);
    index = open;
  }
  Count& count = counts_[index];
  count.weight += weight;
  const double draw = static_cast<double>(random_()) / std::minstd_rand::modulus;
  if (draw * count.weight.period < weight.period) {
    count.thread = owner.thread;
    count.cpu = owner.cpu;
  }
}

// Full pools take a quarter of the table, which leaves room for those that are part full.
void CountTable::choose_pool_size() {
  double samples = 0;
  for (const Count& count : counts_) samples += count.weight.samples;
  pool_size_ = 4 * samples / static_cast<double>(*most_counts_);
}

void CountTable::fade(double factor) {
  settle();
  faded_ = 0;
  for (Count& count : counts_) {
    count.weight = {count.weight.samples * factor, count.weight.period * factor};
    faded_ += has_faded(count) ? 1 : 0;
  }
  if (!is_pooling()) return;
  choose_pool_size();
  if (!is_pooling()) recount(std::exchange(counts_, {}));
}

void CountTable::tidy(const std::function<u32(u32)>& new_thread) {
  settle();
  std::erase_if(counts_, has_faded);
  faded_ = 0;
  if (is_nearly_over(counts_.size())) {
    choose_pool_size();
    recount(std::exchange(counts_, {}));
  }
  std::vector<Count> counts = std::exchange(counts_, {});
  // Even the distinct stacks may be too many.
  if (is_nearly_over(counts.size())) thin(counts, *most_counts_ / 2);
  for (Count& count : counts) count.thread = new_thread(count.thread);
  drop_unused_stacks(counts);
  recount(counts);
}

void CountTable::drop_unused_stacks(std::vector<Count>& counts) {
  std::vector<bool> used(stacks_.nodes().size());
  for (const Count& count : counts) used[count.stack] = true;
  const std::vector<StackId> new_ids = stacks_.keep_only(std::move(used));
  for (Count& count : counts) count.stack = new_ids[count.stack];
}

void CountTable::recount(const std::vector<Count>& counts) {
  indexes_ = {};
  const std::vector<Fingerprint> prints = stacks_.fingerprints();
  for (const Count& count : counts) {
    const Owner owner{count.event, count.thread, count.cpu};
    const Fingerprint key = key_of(prints[count.stack], owner);
    u32& index = indexes_[key];
    if (index == FingerprintIndex::none) index = add_count(count.stack, owner);
    add_weight(index, key, owner, count.weight);
  }
}

}  // namespace hotline::profile
