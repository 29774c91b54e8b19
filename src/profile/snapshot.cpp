#include "profile/snapshot.h"

#include <cmath>

#include "profile/wait_label.h"

namespace hotline::profile {
namespace {

constexpr std::array tallied{&Tally::samples,      &Tally::kernel,     &Tally::user,
                             &Tally::guest_kernel, &Tally::guest_user, &Tally::exact,
                             &Tally::lost,         &Tally::throttled,  &Tally::cpu_time};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const auto field : tallied) this->*field += other.*field;
  return *this;
}

Tally Tally::operator-(const Tally& earlier) const {
  Tally since = *this;
  for (const auto field : tallied) since.*field -= earlier.*field;
  return since;
}

Metric Snapshot::metric(MetricIndex index) const {
  if (index >= run->events.size()) return derived_metrics[index - run->events.size()];
  const records::Event& event = run->events[index];
  return {event.metric_name(), event.is_clock() ? Unit::nanoseconds : Unit::events, &event};
}

void Snapshot::set_stacks(std::vector<StackNode> nodes) {
  const bool has_runtime = std::ranges::any_of(nodes, [](const StackNode& node) {
    return node.frame.is_machinery || binary::ModuleTable::is_runtime(node.frame.module);
  });
  woven_stacks = nullptr;
  stacks = std::move(nodes);
  if (has_runtime) woven_stacks = std::make_shared<std::vector<StackNode>>(std::move(stacks));
  set_view(view);
}

void Snapshot::set_view(StackView wanted) {
  view = wanted;
  if (woven_stacks) stacks = nodes_in_view(*woven_stacks, view);
}

void Snapshot::recount(const std::function<Count(Count)>& change) {
  std::ranges::transform(counts, counts.begin(), std::cref(change));
  Timeline changed;
  changed.append(timeline, change);
  timeline = std::move(changed);
}

Snapshot Snapshot::slice(const Timeline& times, std::span<const TimeRange> ranges) const {
  Snapshot part{.run = run,
                .modules = modules,
                .stacks = stacks,
                .woven_stacks = woven_stacks,
                .view = view,
                .threads = threads,
                .label_sets = label_sets,
                .derived_metrics = derived_metrics,
                .spans = {TimeRange()},
                .is_latency = is_latency};
  FlatMap<std::pair<u64, u64>, u32> indexes;
  const auto add = [&](const Count& count, double period) {
    const auto [entry, is_new] = indexes.try_emplace(
        {u64{count.metric} << 32 | count.thread, u64{count.stack} << 32 | count.labels},
        part.counts.size());
    if (is_new) part.counts.push_back({count.metric, count.thread, count.stack, count.labels});
    part.counts[entry->second].weight += {count.weight.samples, period};
  };
  if (run->wall_clock() && !ranges.empty()) {
    const auto add_part = [&](const TimedCount& one) {
      double period = 0;
      for (const TimeRange& range : ranges) {
        period += run->events[one.count.metric].has_states()
                      ? period_within(range, one.time, one.count.weight.period)
                      : one.count.weight.period * range.contains(one.time);
      }
      if (period > 0) add(one.count, period);
    };
    times.for_each(add_part, {ranges.front().first, ~u64{0}});
  }
  for (const TimeRange& range : ranges) {
    if (!run->wall_clock()) {
      times.for_each([&](const TimedCount& one) { add(one.count, one.count.weight.period); },
                     range);
    }
    const TimeRange inside{std::max(range.first, start), std::min(range.last, start + elapsed)};
    part.elapsed += inside.length();
    if (!inside.empty()) part.spans.front().extend_to(inside.first);
    if (!inside.empty()) part.spans.front().extend_to(inside.last);
  }
  part.start = part.spans.front().first;
  const std::optional<MetricIndex> timer = run->timer();
  for (const Count& count : part.counts) {
    part.total.add(leaf_of(count).mode, std::llround(count.weight.samples));
    if (count.metric == timer && !WaitLabel::of(labels_of(count)).is_waiting()) {
      part.total.cpu_time += std::llround(count.weight.period);
    }
  }
  return part;
}

}  // namespace hotline::profile
