#include <algorithm>
#include <map>

#include "analysis/timeline/episodes.h"

namespace hotline::analysis {
namespace {

// A shorter one may be the scheduler's doing, or the hypervisor's.
constexpr u64 shortest_stall = 60'000'000;
constexpr u64 shortest_stalled_life = 500'000'000;
constexpr double most_part_stalled = 0.35;
constexpr double least_part_running = 0.2;

// What the thread waited for longest in those ranges, and where.
void name_stalls(const Activity& activity, Episodes& stalls) {
  std::map<std::pair<std::string_view, u32>, double> times;
  double longest = 0;
  for (const Activity::Wait& wait : activity.waits) {
    if (wait.thread != stalls.thread || wait.call == Activity::none) continue;
    const Episodes one{.ranges = {wait.range}};
    const std::pair key(wait.what, activity.calls[wait.call].shown);
    const double time = times[key] +=
        one.part_within(stalls) * static_cast<double>(wait.range.length());
    if (time <= longest) continue;
    longest = time;
    std::tie(stalls.wait, stalls.function) = key;
  }
}

}  // namespace

std::vector<Episodes> find_stalls(const Activity& activity) {
  struct Gaps {
    profile::TimeRange sampled;
    std::vector<profile::TimeRange> ranges;
  };
  const u64 shortest = std::max(shortest_stall, 6 * episode_bin_width(activity));
  std::vector<Gaps> gaps(activity.threads.size());
  for (const Activity::Moment& moment : activity.moments) {
    Gaps& own = gaps[moment.thread];
    const u64 start = moment.time - std::min(moment.time, static_cast<u64>(moment.length));
    if (!own.sampled.empty() && start >= own.sampled.last + shortest) {
      own.ranges.push_back({own.sampled.last + 1, start});
    }
    own.sampled.extend_to(moment.time);
  }

  std::vector<Episodes> found;
  for (u32 index = 0; index < gaps.size(); ++index) {
    const Activity::Thread& thread = activity.threads[index];
    Episodes stalls{Episodes::Kind::stall, std::move(gaps[index].ranges), thread.process, index};
    const auto life = static_cast<double>(gaps[index].sampled.length());
    const auto stalled = static_cast<double>(stalls.total_length());
    const auto is_same = [&](const Episodes& other) { return stalls.part_within(other) >= 0.7; };
    if (stalled == 0 || life < shortest_stalled_life || stalled > most_part_stalled * life ||
        thread.cpu_time < least_part_running * (life - stalled) ||
        std::ranges::any_of(found, is_same)) {
      continue;
    }
    name_stalls(activity, stalls);
    found.push_back(std::move(stalls));
  }
  return found;
}

}  // namespace hotline::analysis
