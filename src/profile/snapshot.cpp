#include "profile/snapshot.h"

#include <cmath>

namespace hotline::profile {
namespace {

constexpr std::array tallied{&Tally::samples,      &Tally::kernel,     &Tally::user,
                             &Tally::guest_kernel, &Tally::guest_user, &Tally::exact,
                             &Tally::lost,         &Tally::throttled,  &Tally::cpu_time};

}  // namespace

void Tally::add(records::CpuMode mode, u64 count) {
  using records::CpuMode;
  samples += count;
  kernel += mode == CpuMode::kernel ? count : 0;
  user += mode == CpuMode::user ? count : 0;
  guest_kernel += mode == CpuMode::guest_kernel ? count : 0;
  guest_user += mode == CpuMode::guest_user ? count : 0;
}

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

void Snapshot::recount(const std::function<Count(Count)>& change) {
  std::ranges::transform(counts, counts.begin(), std::cref(change));
  Timeline changed;
  changed.append(timeline, change);
  timeline = std::move(changed);
}

Snapshot Snapshot::slice(TimeRange range) const {
  Snapshot part{.run = run,
                .modules = modules,
                .stacks = stacks,
                .threads = threads,
                .label_sets = label_sets,
                .derived_metrics = derived_metrics,
                .timeline = timeline.slice(range)};
  part.counts = sum_counts(part.timeline);
  for (const Count& count : part.counts)
    part.total.add(leaf_of(count).mode, std::llround(count.weight.samples));
  for (const TimeRange& span : spans) {
    part.spans.push_back({std::max(span.first, range.first), std::min(span.last, range.last)});
  }
  return part;
}

}  // namespace hotline::profile
