#include "profile/count_table.h"

#include <algorithm>
#include <utility>

namespace hotline::profile {
namespace {

// A function spread over so many addresses that each has a single sample loses this much of its
// weight by having negligible counts evicted.
constexpr double negligible_samples = 1.0 / 256;

}  // namespace

void CountTable::buffer_callers(std::span<const SampledFrame> callers) {
  buffered_callers_.insert(buffered_callers_.end(), callers.begin(), callers.end());
}

void CountTable::flush() {
  std::array<u32, buffer_size> indexes;
  for (size_t next = 0; next < buffered_; ++next) {
    const BufferedSample& sample = buffer_[next];
    indexes[next] = indexes_.find(sample.key);
    if (indexes[next] != FingerprintIndex::none) [[likely]] {
      __builtin_prefetch(&counts_[indexes[next]], 1);
    } else {
      stacks_.prefetch(sample.callers);
      stacks_.prefetch(sample.callers.followed_by(sample.leaf));
    }
  }
  const SampledFrame* callers = buffered_callers_.data();
  for (size_t next = 0; next < buffered_; callers += buffer_[next++].depth) {
    const BufferedSample& sample = buffer_[next];
    if (indexes[next] == FingerprintIndex::none) indexes[next] = find_or_add(sample, callers);
    add_weight(indexes[next], sample.key, sample.owner, sample.weight);
  }
  for (size_t next = 0; timeline_.is_on() && next < buffered_; ++next) {
    const auto& [metric, thread, labels] = buffer_[next].owner;
    timeline_.add(buffer_[next].time,
                  {metric, thread, counts_[indexes[next]].stack, labels, buffer_[next].weight});
  }
  buffered_ = 0;
  buffered_callers_.clear();
}

u32 CountTable::find_or_add(const BufferedSample& sample, const SampledFrame* callers) {
  u32& index = indexes_[sample.key];
  if (index != FingerprintIndex::none) return index;
  const StackId caller = stacks_.intern({callers, sample.depth}, sample.callers);
  const Fingerprint whole = sample.callers.followed_by(sample.leaf);
  return index = add_count(stacks_.intern({sample.leaf, caller}, whole), sample.owner);
}

const Timeline& CountTable::sealed_timeline() {
  timeline_.seal();
  return timeline_;
}

u32 CountTable::add_count(StackId stack, Owner owner) {
  counts_.push_back({owner.metric, owner.thread, stack, owner.labels});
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
    count.labels = owner.labels;
  }
}

// Full pools take a quarter of the table, which leaves room for those that are part full.
void CountTable::choose_pool_size() {
  double samples = 0;
  for (const Count& count : counts_) samples += count.weight.samples;
  pool_size_ = 4 * samples / static_cast<double>(*most_counts_);
}

// It goes by weight too, so that one long wait outlasts a tick of the clock.
bool CountTable::is_negligible(const Count& count) const {
  if (count.weight.samples >= negligible_samples) return false;
  const Weight total = count.metric < totals_.size() ? totals_[count.metric] : Weight();
  return count.weight.period * total.samples <= negligible_samples * total.period;
}

void CountTable::decay(double factor) {
  flush();
  totals_.clear();
  for (const Count& count : counts_) {
    if (count.metric >= totals_.size()) totals_.resize(count.metric + 1);
    totals_[count.metric] += count.weight;
  }
  negligible_ = 0;
  for (Count& count : counts_) {
    count.weight = {count.weight.samples * factor, count.weight.period * factor};
    negligible_ += is_negligible(count) ? 1 : 0;
  }
  if (!is_pooling()) return;
  choose_pool_size();
  if (!is_pooling()) recount(std::exchange(counts_, {}));
}

void CountTable::compact(const std::function<u32(u32)>& new_thread) {
  flush();
  std::erase_if(counts_, [this](const Count& count) { return is_negligible(count); });
  negligible_ = 0;
  if (is_nearly_over(counts_.size())) {
    choose_pool_size();
    recount(std::exchange(counts_, {}));
  }
  std::vector<Count> counts = std::exchange(counts_, {});
  // Even the distinct stacks may be too many.
  if (is_nearly_over(counts.size())) thin(counts, *most_counts_ / 2);

  std::vector<bool> used(stacks_.nodes().size());
  for (const Count& count : counts) used[count.stack] = true;
  timeline_.for_each([&](const TimedCount& timed) { used[timed.count.stack] = true; });
  const std::vector<StackId> new_stack = stacks_.keep_only(std::move(used));
  const auto renumber = [&](Count count) {
    count.thread = new_thread(count.thread);
    count.stack = new_stack[count.stack];
    return count;
  };
  std::ranges::transform(counts, counts.begin(), renumber);
  timeline_.append(std::exchange(timeline_, Timeline()), renumber);
  recount(counts);
}

void CountTable::recount(const std::vector<Count>& counts) {
  indexes_ = {};
  for (const Count& count : counts) {
    const Owner owner{count.metric, count.thread, count.labels};
    const Fingerprint key = key_of(stacks_.fingerprints()[count.stack], owner);
    u32& index = indexes_[key];
    if (index == FingerprintIndex::none) index = add_count(count.stack, owner);
    add_weight(index, key, owner, count.weight);
  }
}

void thin(std::vector<Count>& counts, size_t most) {
  std::vector<double> totals;  // Periods, by metric.
  for (const Count& count : counts) {
    totals.resize(std::max<size_t>(totals.size(), count.metric + 1));
    totals[count.metric] += count.weight.period;
  }
  const double steps = static_cast<double>(most) / static_cast<double>(totals.size());
  std::vector<double> progress(totals.size(), 0.5);  // Through the current step.

  size_t kept = 0;
  for (Count count : counts) {
    const double part_of_step =
        totals[count.metric] > 0 ? count.weight.period / totals[count.metric] * steps : 0;
    if (part_of_step < 1) {
      progress[count.metric] += part_of_step;
      if (progress[count.metric] < 1) continue;
      progress[count.metric] -= 1;
      count.weight = {count.weight.samples / part_of_step, count.weight.period / part_of_step};
    }
    counts[kept++] = count;
  }
  counts.resize(kept);
}

}  // namespace hotline::profile
