#include "profile/timeline.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/flat_map.h"
#include "profile/count_table.h"

namespace hotline::profile {
namespace {

constexpr size_t counts_in_segment = 1 << 14;
// Buckets that are narrower would hardly ever hold two equal samples.
constexpr u64 first_wide_bucket = 1 << 20;

auto identity_of(const Count& count) {
  return std::tuple(count.metric, count.thread, count.stack, count.labels);
}

void merge_into_buckets(std::vector<TimedCount>& counts, u64 width) {
  const auto key = [](const TimedCount& one) {
    return std::tuple(one.time, identity_of(one.count));
  };
  for (TimedCount& one : counts) one.time -= one.time % width;
  std::ranges::sort(counts, {}, key);
  size_t kept = 0;
  for (const TimedCount& one : counts) {
    if (kept > 0 && key(counts[kept - 1]) == key(one)) {
      counts[kept - 1].count.weight += one.count.weight;
    } else {
      counts[kept++] = one;
    }
  }
  counts.resize(kept);
}

// For when even one bucket has too many distinct counts.
void thin_bucket(std::vector<TimedCount>& bucket, size_t most) {
  std::vector<Count> counts;
  for (const TimedCount& one : bucket) counts.push_back(one.count);
  thin(counts, most);
  bucket.resize(counts.size());
  for (size_t index = 0; index < counts.size(); ++index) bucket[index].count = counts[index];
}

}  // namespace

void Timeline::add(u64 time, const Count& count) {
  open_.push_back({time - time % bucket_nanoseconds_, count});
  if (size() > most_counts_) widen();
  if (open_.size() >= counts_in_segment) seal();
}

void Timeline::seal() {
  if (open_.empty()) return;
  Segment segment{std::exchange(open_, {})};
  for (const TimedCount& one : segment.counts) segment.span.extend_to(one.time);
  sealed_counts_ += segment.counts.size();
  sealed_.push_back(std::make_shared<const Segment>(std::move(segment)));
}

// It makes room for as many again, so that the cost is spread over those.
void Timeline::widen() {
  std::vector<TimedCount> counts;
  counts.reserve(size());
  for_each([&](const TimedCount& one) { counts.push_back(one); });
  sealed_.clear();
  sealed_counts_ = 0;
  const size_t target = most_counts_ / 2;
  bucket_nanoseconds_ = std::max(bucket_nanoseconds_, first_wide_bucket);
  for (merge_into_buckets(counts, bucket_nanoseconds_); counts.size() > target;
       merge_into_buckets(counts, bucket_nanoseconds_ *= 2)) {
    if (counts.front().time != counts.back().time && bucket_nanoseconds_ < u64{1} << 63) continue;
    thin_bucket(counts, target);
    break;
  }
  open_ = std::move(counts);
  open_.shrink_to_fit();
}

void Timeline::for_each(const std::function<void(const TimedCount&)>& visit) const {
  for (const auto& segment : sealed_) std::ranges::for_each(segment->counts, std::cref(visit));
  std::ranges::for_each(open_, std::cref(visit));
}

Timeline Timeline::slice(TimeRange range) const {
  Timeline part(most_counts_);
  part.bucket_nanoseconds_ = bucket_nanoseconds_;
  const auto copy_from = [&](const std::vector<TimedCount>& counts) {
    std::ranges::copy_if(counts, std::back_inserter(part.open_),
                         [&](const TimedCount& one) { return range.contains(one.time); });
    part.seal();
  };
  for (const auto& segment : sealed_) {
    if (range.contains(segment->span.first) && range.contains(segment->span.last)) {
      part.sealed_.push_back(segment);
      part.sealed_counts_ += segment->counts.size();
    } else if (segment->span.first <= range.last && range.first <= segment->span.last) {
      copy_from(segment->counts);
    }
  }
  copy_from(open_);
  return part;
}

void Timeline::append(const Timeline& other, const std::function<Count(Count)>& renumber) {
  most_counts_ = std::max(most_counts_, other.most_counts_);
  bucket_nanoseconds_ = std::max(bucket_nanoseconds_, other.bucket_nanoseconds_);
  other.for_each([&](const TimedCount& one) { add(one.time, renumber(one.count)); });
  seal();
}

std::vector<Count> sum_counts(const Timeline& timeline) {
  std::vector<Count> sums;
  FlatMap<decltype(identity_of(Count())), size_t> indexes;
  timeline.for_each([&](const TimedCount& one) {
    const auto [entry, is_new] = indexes.try_emplace(identity_of(one.count), sums.size());
    if (is_new) {
      sums.push_back(one.count);
    } else {
      sums[entry->second].weight += one.count.weight;
    }
  });
  return sums;
}

}  // namespace hotline::profile
