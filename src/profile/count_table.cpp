#include "profile/count_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/thinning.h"

namespace hotline::profile {
namespace {

// A function spread over so many addresses that each has a single sample loses this much of its
// weight by having faded counts forgotten.
constexpr double faded_away = 1.0 / 256;

bool has_faded(const Count& count) { return count.weight.samples < faded_away; }

}  // namespace

CountTable::CountTable(std::optional<size_t> most_counts) : most_counts_(most_counts) {
  uncounted_.reserve(most_uncounted);
}

void CountTable::hold_callers(std::span<const SampledFrame> callers) {
  callers_.push_back({StackTree::fingerprint_of(callers), uncounted_.size(), callers.size()});
  caller_frames_.insert(caller_frames_.end(), callers.begin(), callers.end());
}

void CountTable::intern_callers() {
  std::span<const SampledFrame> frames = caller_frames_;
  for (const auto& [print, sample, depth] : callers_) {
    uncounted_[sample].key.leaf.caller = stacks_.intern(frames.first(depth), print);
    frames = frames.subspan(depth);
  }
  callers_.clear();
  caller_frames_.clear();
}

[[gnu::flatten]] void CountTable::settle() {
  intern_callers();
  std::array<u32, most_uncounted> indexes;
  const size_t size = uncounted_.size();
  for (size_t next = 0; next < size; ++next) {
    const Key& key = uncounted_[next].key;
    indexes[next] = is_pooling() ? open_count_of(key) : index_of(key);
    __builtin_prefetch(&counts_[indexes[next]], 1);
  }
  for (size_t next = 0; next < size; ++next) {
    const Weight weight{1, static_cast<double>(uncounted_[next].period)};
    if (is_pooling()) {
      pool(indexes[next], uncounted_[next].key, weight);
    } else {
      counts_[indexes[next]].weight += weight;
    }
  }
  uncounted_.clear();
}

inline u32 CountTable::index_of(const Key& key) {
  if (const auto known = indexes_.find(key); known != indexes_.end()) return known->second;
  counts_.push_back({key.owner.event, key.owner.thread, stacks_.intern(key.leaf), key.owner.cpu});
  return indexes_[key] = counts_.size() - 1;
}

inline u32& CountTable::open_count_of(const Key& key) {
  const auto [open, is_new] = indexes_.try_emplace({key.leaf, {key.owner.event}}, counts_.size());
  if (is_new) {
    counts_.push_back({key.owner.event, key.owner.thread, stacks_.intern(key.leaf), key.owner.cpu});
  }
  return open->second;
}

// `index` was the stack's open count, but may have been closed since.
void CountTable::pool(u32 index, const Key& key, const Weight& weight) {
  const auto is_full = [&](const Count& count) {
    return count.weight.samples > 0 && count.weight.samples + weight.samples > pool_size_;
  };
  if (is_full(counts_[index])) {
    u32& open = open_count_of(key);
    if (is_full(counts_[open])) {
      counts_.push_back({key.owner.event, key.owner.thread, counts_[open].stack, key.owner.cpu});
      open = counts_.size() - 1;
    }
    index = open;
  }
  Count& count = counts_[index];
  count.weight += weight;
  const double draw = static_cast<double>(random_()) / std::minstd_rand::modulus;
  if (draw * count.weight.period < weight.period) {
    count.thread = key.owner.thread;
    count.cpu = key.owner.cpu;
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
  indexes_ = decltype(indexes_)();
  for (const Count& count : counts) {
    const Key key{stacks_.nodes()[count.stack], {count.event, count.thread, count.cpu}};
    if (is_pooling()) {
      pool(open_count_of(key), key, count.weight);
    } else {
      const u32 index = index_of(key);
      counts_[index].weight += count.weight;
    }
  }
}

}  // namespace hotline::profile
