#include "profile/timeline.h"

#include <algorithm>
#include <random>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/flat_map.h"
#include "profile/count_table.h"

namespace hotline::profile {
namespace {

constexpr size_t counts_in_segment = 1 << 14;
// Buckets that are narrower would hardly ever hold two equal samples.
constexpr u64 first_wide_bucket = 1 << 20;
constexpr u64 widest_fine_bucket = 1 << 23;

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

// Each thread's light counts are lined up and cut into equal steps, and one in each step, drawn by
// weight, is given all of it. A count is as heavy as its samples, or a long wait as its period.
void thin_in_time(std::vector<TimedCount>& counts, size_t most) {
  std::vector<double> usual_periods;  // By metric.
  for (const auto& [time, count] : counts) {
    usual_periods.resize(std::max<size_t>(usual_periods.size(), count.metric + 1));
    double& usual = usual_periods[count.metric];
    const double own = count.weight.period / count.weight.samples;
    usual = usual == 0 ? own : usual * (own > usual ? 1.001 : 0.999);
  }
  const auto heaviness = [&](const Count& count) {
    return std::max(count.weight.samples,
                    count.weight.period / std::max(usual_periods[count.metric], 1.0) / 8);
  };
  double step = 1;
  for (auto left = static_cast<double>(counts.size()); left > static_cast<double>(most);) {
    step *= left / static_cast<double>(most) * 1.1;
    left = 0;
    for (const TimedCount& one : counts) left += std::min(heaviness(one.count) / step, 1.0);
  }

  struct Progress {
    double through_step = 0;
    double drawn = 0.5;
  };
  FlatMap<std::pair<MetricIndex, u32>, Progress> progress;
  std::minstd_rand random(counts.size());
  std::erase_if(counts, [&](TimedCount& one) {
    const double part = heaviness(one.count) / step;
    if (part >= 1) return false;
    auto& [through, drawn] = progress[{one.count.metric, one.count.thread}];
    double hits = through <= drawn && drawn < through + part ? 1 : 0;
    through += part;
    if (through >= 1) {
      drawn = static_cast<double>(random()) / std::minstd_rand::modulus;
      hits += drawn < --through ? 1 : 0;
    }
    one.count.weight = {one.count.weight.samples * hits / part,
                        one.count.weight.period * hits / part};
    return hits == 0;
  });
}

}  // namespace

std::string time_option_text(TimeRange range) {
  constexpr u64 second = 1'000'000'000;
  return fmt::format("{}.{:09},{}.{:09}", range.first / second, range.first % second,
                     range.last / second, range.last % second);
}

void Timeline::add(u64 time, const Count& count) {
  time = align_down(time, bucket_nanoseconds_);
  if (bucket_nanoseconds_ > 1) {
    const auto [place, is_new] = places_in_open_.try_emplace(
        {time, u64{count.metric} << 32 | count.thread, u64{count.stack} << 32 | count.labels},
        open_.size());
    if (!is_new) {
      open_[place->second].count.weight += count.weight;
      return;
    }
  }
  open_.push_back({time, count});
  if (size() > most_counts_) make_room();
  if (open_.size() >= counts_in_segment) seal();
}

void Timeline::seal() {
  if (open_.empty()) return;
  places_in_open_.clear();
  Segment segment{std::exchange(open_, {})};
  for (const TimedCount& one : segment.counts) segment.span.extend_to(one.time);
  sealed_counts_ += segment.counts.size();
  sealed_.push_back(std::make_shared<const Segment>(std::move(segment)));
}

void Timeline::forget_before(u64 time) {
  std::erase_if(sealed_, [&](const auto& segment) {
    if (segment->span.last >= time) return false;
    sealed_counts_ -= segment->counts.size();
    kept_since_ = std::max(kept_since_, segment->span.last + 1);
    return true;
  });
}

// It makes room for as many again, so that the cost is spread over those.
void Timeline::make_room() {
  seal();
  std::vector<TimedCount> counts;
  counts.reserve(size());
  TimeRange span;
  for (auto& segment : std::exchange(sealed_, {})) {
    counts.insert(counts.end(), segment->counts.begin(), segment->counts.end());
    span.extend_to(segment->span.first);
    span.extend_to(segment->span.last);
    segment.reset();
  }
  sealed_counts_ = 0;
  const size_t target = most_counts_ / 2;
  // With fewer than some counts in each, narrower buckets would tell nothing more.
  const u64 widest =
      overflow_ == Overflow::widen
          ? u64{1} << 63
          : std::max(widest_fine_bucket, span.length() / std::max<size_t>(target / 8, 1));
  const auto can_widen = [&] {
    return counts.front().time != counts.back().time && bucket_nanoseconds_ < widest;
  };
  if (bucket_nanoseconds_ < first_wide_bucket) {
    merge_into_buckets(counts, bucket_nanoseconds_ = first_wide_bucket);
  }
  while (counts.size() > target && can_widen())
    merge_into_buckets(counts, bucket_nanoseconds_ *= 2);
  if (counts.size() > target) {
    is_thinned_ = true;
    overflow_ == Overflow::thin ? thin_in_time(counts, std::max<size_t>(target, 1))
                                : thin_bucket(counts, target);
  }
  for (const TimedCount& one : counts) {
    open_.push_back(one);
    if (open_.size() == counts_in_segment) seal();
  }
  seal();
}

void Timeline::append(const Timeline& other, const std::function<Count(u64 time, Count)>& change) {
  most_counts_ = std::max(most_counts_, other.most_counts_);
  bucket_nanoseconds_ = std::max(bucket_nanoseconds_, other.bucket_nanoseconds_);
  overflow_ = std::max(overflow_, other.overflow_);
  is_thinned_ |= other.is_thinned_;
  kept_since_ = std::max(kept_since_, other.kept_since_);
  other.for_each([&](const TimedCount& one) { add(one.time, change(one.time, one.count)); });
  seal();
}

}  // namespace hotline::profile
