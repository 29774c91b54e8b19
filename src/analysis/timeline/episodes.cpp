#include "analysis/timeline/episodes.h"

#include <algorithm>

namespace hotline::analysis {
namespace {

std::vector<double> intervals_of(const Episodes& episodes) {
  std::vector<double> intervals;
  for (size_t index = 1; index < episodes.ranges.size(); ++index) {
    intervals.push_back(
        static_cast<double>(episodes.ranges[index].first - episodes.ranges[index - 1].first) / 1e9);
  }
  std::ranges::sort(intervals);
  return intervals;
}

}  // namespace

u64 Episodes::total_length() const {
  u64 length = 0;
  for (const profile::TimeRange& range : ranges) length += range.length();
  return length;
}

std::optional<double> Episodes::interval_seconds() const {
  const std::vector<double> intervals = intervals_of(*this);
  return intervals.empty() ? std::nullopt : std::optional(intervals[intervals.size() / 2]);
}

bool Episodes::is_regular() const {
  const std::vector<double> intervals = intervals_of(*this);
  const auto is_usual = [&](double interval) {
    return std::abs(interval / intervals[intervals.size() / 2] - 1) <= 0.2;
  };
  return !intervals.empty() && intervals[intervals.size() / 2] > mean_seconds() &&
         4 * std::ranges::count_if(intervals, is_usual) >= 3 * std::ssize(intervals);
}

double Episodes::part_within(const Episodes& other) const {
  u64 shared = 0;
  for (const profile::TimeRange& range : ranges) {
    for (auto near =
             std::ranges::lower_bound(other.ranges, range.first, {}, &profile::TimeRange::last);
         near != other.ranges.end() && near->first <= range.last; ++near) {
      shared += std::min(range.last, near->last) - std::max(range.first, near->first);
    }
  }
  return static_cast<double>(shared) / static_cast<double>(std::max<u64>(total_length(), 1));
}

u64 episode_bin_width(const Activity& activity) {
  constexpr u64 narrowest = 10'000'000;
  constexpr u64 most_bins = 1 << 20;
  const u64 width =
      std::max({narrowest, 2 * activity.resolution, activity.span.length() / most_bins});
  return align_up(width, activity.run->timeline.bucket_nanoseconds());
}

u32 busiest_function(const Activity& activity, std::span<const profile::TimeRange> ranges,
                     u32 process) {
  FlatMap<u32, double> times;
  std::pair<double, u32> busiest(0, Activity::none);
  for (const profile::TimeRange& range : ranges) {
    for (const Activity::Moment& moment : activity.moments_in(range)) {
      if (moment.call == Activity::none || activity.threads[moment.thread].process != process)
        continue;
      const u32 function = activity.calls[moment.call].shown;
      busiest = std::max(busiest, {times[function] += moment.length, function});
    }
  }
  return busiest.second;
}

std::vector<Episodes> find_episodes(const Activity& activity) {
  constexpr size_t most_of_a_kind = 5;
  constexpr double mostly = 0.7;
  std::vector<Episodes> found;
  for (const auto find : {find_bursts, find_serial_phases, find_stalls}) {
    std::vector<Episodes> of_kind = find(activity);
    // Threads that only stand by during a burst or a serial phase are no news.
    std::erase_if(of_kind, [&](const Episodes& one) {
      return one.kind == Episodes::Kind::stall && !one.wait.starts_with("mutex") &&
             std::ranges::any_of(
                 found, [&](const Episodes& other) { return one.part_within(other) >= mostly; });
    });
    std::ranges::stable_sort(of_kind, std::greater(), &Episodes::total_length);
    of_kind.resize(std::min(of_kind.size(), most_of_a_kind));
    std::ranges::move(of_kind, std::back_inserter(found));
  }
  return found;
}

}  // namespace hotline::analysis
