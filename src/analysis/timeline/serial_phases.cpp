// It goes by how the work is shared among threads, and not by how many run at once, so it holds on
// a machine that has too few CPUs.

#include <algorithm>

#include "analysis/timeline/episodes.h"

namespace hotline::analysis {
namespace {

constexpr double least_part_of_one_thread = 0.9;
constexpr double least_part_of_second_thread = 0.2;
constexpr u64 shortest_serial_phase = 200'000'000;

struct SharingBin {
  u64 number = 0;
  u32 busiest = 0;
  double busiest_time = 0;
  bool is_serial = false;
  bool is_parallel = false;
};

std::vector<SharingBin> sharing_bins(const Activity& activity, u64 width) {
  std::vector<SharingBin> bins;
  for (std::span<const Activity::Moment> rest = activity.moments; !rest.empty();) {
    SharingBin bin{rest.front().time / width};
    FlatMap<u32, double> times;
    double all = 0;
    for (; !rest.empty() && rest.front().time / width == bin.number; rest = rest.subspan(1)) {
      all += rest.front().length;
      const double time = times[rest.front().thread] += rest.front().length;
      if (time > bin.busiest_time)
        std::tie(bin.busiest, bin.busiest_time) = std::tie(rest.front().thread, time);
    }
    const bool is_busy = all >= 0.3 * static_cast<double>(width);
    bin.is_serial = is_busy && bin.busiest_time >= least_part_of_one_thread * all;
    bin.is_parallel = is_busy && all - bin.busiest_time >= least_part_of_second_thread * all;
    bins.push_back(bin);
  }
  return bins;
}

}  // namespace

std::vector<Episodes> find_serial_phases(const Activity& activity) {
  const u64 width = 5 * episode_bin_width(activity);
  const std::vector<SharingBin> bins = sharing_bins(activity, width);
  if (10 * std::ranges::count_if(bins, &SharingBin::is_parallel) < std::ssize(bins)) return {};
  std::vector<Episodes> found;
  for (auto first = bins.begin(); first != bins.end();) {
    auto last = first;
    while (first->is_serial && last + 1 != bins.end() && last[1].is_serial &&
           last[1].busiest == first->busiest && last[1].number <= last->number + 2) {
      ++last;
    }
    const profile::TimeRange range{std::max(first->number * width, activity.span.first),
                                   std::min((last->number + 1) * width - 1, activity.span.last)};
    if (first->is_serial && range.length() >= shortest_serial_phase) {
      auto same = std::ranges::find(found, first->busiest, &Episodes::thread);
      if (same == found.end()) {
        same = found.insert(
            same,
            {Episodes::Kind::serial, {}, activity.threads[first->busiest].process, first->busiest});
      }
      same->ranges.push_back(range);
    }
    first = last + 1;
  }
  std::erase_if(
      found, [&](const Episodes& one) { return 20 * one.total_length() < activity.span.length(); });
  for (Episodes& phases : found)
    phases.function = busiest_function(activity, phases.ranges, phases.process);
  return found;
}

}  // namespace hotline::analysis
