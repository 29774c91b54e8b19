#pragma once

#include <memory>
#include <vector>

#include "binary/module_table.h"
#include "profile/branch_block.h"
#include "profile/process_table.h"
#include "profile/stack_tree.h"
#include "profile/timeline.h"
#include "profile/woven_stacks.h"
#include "records/run_description.h"

namespace hotline::profile {

// Plain tallies that never decay.
struct Tally {
  u64 samples = 0;
  u64 kernel = 0;
  u64 user = 0;
  u64 guest_kernel = 0;
  u64 guest_user = 0;
  u64 exact = 0;
  u64 lost = 0;
  u64 throttled = 0;
  u64 cpu_time = 0;  // In nanoseconds. Only a timer tells it.

  void add(records::CpuMode mode, u64 count) {
    using records::CpuMode;
    samples += count;
    kernel += mode == CpuMode::kernel ? count : 0;
    user += mode == CpuMode::user ? count : 0;
    guest_kernel += mode == CpuMode::guest_kernel ? count : 0;
    guest_user += mode == CpuMode::guest_user ? count : 0;
  }
  Tally& operator+=(const Tally& other);
  Tally operator-(const Tally& earlier) const;
};

// A profile at one moment. Nothing in it changes, so any thread may read it.
struct Snapshot {
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;

  std::vector<Count> counts;      // In the order in which they were first sampled.
  std::vector<StackNode> stacks;  // Indexed by StackId.
  // Where a runtime's functions were sampled: what `stacks` is one view of.
  std::shared_ptr<const std::vector<StackNode>> woven_stacks;
  StackView view = StackView::runtime;
  std::vector<process::ThreadLabel> threads;
  std::vector<LabelSet> label_sets{LabelSet()};
  std::vector<Metric> derived_metrics;  // Numbered after the run's events.
  // The same counts by time, if the profile was asked to keep them. These never decay.
  Timeline timeline;
  // From the first sample to the last, for each of several merged recordings by its own clock.
  std::vector<TimeRange> spans;
  // From the start of the run to its end or to now, in nanoseconds. Merged recordings add up.
  u64 elapsed = 0;
  u64 start = 0;                           // By the clock of the first recording.
  std::vector<ProcessLife> processes;      // Kept along with the timeline, of one recording.
  bool is_latency = false;                 // Periods are divided by how many threads were running.
  std::vector<BranchBlock> branch_blocks;  // Empty unless branch records carry cycles.

  Tally total;
  // Live only: since the last refresh, and how long ago that was.
  Tally recent;
  double recent_seconds = 0;
  // Taking in the samples of such a live run needs much of a core.
  bool is_heavily_sampled() const {
    constexpr double heavy_rate = 100'000;
    return static_cast<double>(recent.samples) > heavy_rate * recent_seconds;
  }

  double elapsed_seconds() const { return static_cast<double>(elapsed) / 1e9; }
  size_t metric_count() const { return run->events.size() + derived_metrics.size(); }
  Metric metric(MetricIndex index) const;

  // The samples that `times` has in some ranges, as a snapshot like any other. It is as precise as
  // a bucket is wide, and has no timeline, branch blocks or losses.
  Snapshot slice(const Timeline& times, std::span<const TimeRange> ranges) const;
  Snapshot slice(TimeRange range) const { return slice(timeline, {&range, 1}); }

  // Takes stacks that may be woven, and shows them in the present view.
  void set_stacks(std::vector<StackNode> nodes);
  void set_view(StackView wanted);
  const std::vector<StackNode>& all_stacks() const { return woven_stacks ? *woven_stacks : stacks; }

  // Replaces each count, in the timeline too. `change` may add stacks and label sets.
  void recount(const std::function<Count(Count)>& change);

  const LabelSet& labels_of(const Count& count) const { return label_sets[count.labels]; }
  const Frame& leaf_of(const Count& count) const { return stacks[count.stack].frame; }
  const binary::Module& module_of(const Frame& frame) const { return (*modules)[frame.module]; }
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

}  // namespace hotline::profile
