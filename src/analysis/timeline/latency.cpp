#include "analysis/timeline/latency.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/timeline/cpu_time.h"
#include "profile/wait_label.h"

namespace hotline::analysis {
namespace {

constexpr double shortest_window = 1 << 23;

}  // namespace

void note_coarse_latency(const profile::Timeline& timeline, Notices& notices) {
  const auto width = static_cast<double>(timeline.bucket_nanoseconds());
  if (width <= shortest_window && !timeline.is_thinned()) return;
  notices.add(
      Severity::note,
      fmt::format("the run is so long that --latency {}counts the running threads over {:.0f} ms, "
                  "and blurs shorter serial steps; --time takes a part of it",
                  timeline.is_thinned() ? "is an estimate, " : "", width / 1e6));
}

profile::Snapshot weighed_by_latency(profile::Snapshot snapshot, profile::MetricIndex metric) {
  constexpr double samples_in_a_window = 8;
  const records::Event& event = snapshot.run->events[metric];
  const auto is_running = [&](const profile::Count& count) {
    return count.metric == metric && snapshot.threads[count.thread].tid != 0 &&
           !profile::WaitLabel::of(snapshot.labels_of(count)).is_waiting();
  };
  profile::Weight whole;
  for (const profile::Count& count : snapshot.counts)
    whole += is_running(count) ? count.weight : profile::Weight();
  const double one_sample = cpu_time_of(whole, event) / std::max(whole.samples, 1.0);
  const u64 window = std::max(std::bit_ceil(static_cast<u64>(std::clamp(
                                  samples_in_a_window * one_sample, shortest_window, 1e12))),
                              snapshot.timeline.bucket_nanoseconds());

  FlatMap<u64, double> threads_running;
  snapshot.timeline.for_each([&](const profile::TimedCount& one) {
    if (!is_running(one.count)) return;
    threads_running[one.time / window] +=
        cpu_time_of(one.count.weight, event) / static_cast<double>(window);
  });
  profile::Timeline weighed;
  weighed.append(snapshot.timeline, [&](u64 time, profile::Count count) {
    count.weight.period /= std::max(threads_running[time / window], 1.0);
    return count;
  });
  const profile::TimeRange all{0, ~u64{0}};
  snapshot.counts = snapshot.slice(weighed, {&all, 1}).counts;
  snapshot.timeline = std::move(weighed);
  snapshot.is_latency = true;
  return snapshot;
}

}  // namespace hotline::analysis
