#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/flat_map.h"
#include "profile/branch_counter.h"
#include "profile/count_table.h"
#include "profile/run_span.h"
#include "profile/snapshot.h"
#include "records/side_band.h"

namespace hotline::profile {

// What a profile tells apart, beside metrics, threads and sampled addresses.
struct Detail {
  static constexpr size_t most_live_counts = 400'000;

  bool callers = true;
  LabelKinds labels;
  std::optional<size_t> most_counts;  // See CountTable. A profile that decays should have a limit.
  size_t most_timed_counts = 0;       // See Timeline. Zero keeps no times.
  std::vector<Metric> derived_metrics;
  Timeline::Overflow overflow = Timeline::Overflow::widen;
  u64 time_quantum = 100'000'000;  // For Label::time.

  // What a view of time needs. A live run keeps its last quarter of an hour.
  void keep_times(bool is_live) {
    most_timed_counts = is_live ? 200'000 : 2'000'000;
    overflow = Timeline::Overflow::thin;
  }
};

// Counts samples without naming anything. A sample like an earlier one allocates nothing.
class Profile final : public SampleSink {
 public:
  Profile(std::shared_ptr<const records::RunDescription> run,
          std::shared_ptr<const binary::ModuleTable> modules, Detail detail = {});

  void on_sample(const Sample& sample) override;
  bool takes_sums() const override;
  void on_record(const records::SideBand& record) override;
  void on_losses(const Losses& losses) override;
  void on_batch_end() override;

  // Scales every count by `factor`, and evicts those that become negligible. Zero clears them.
  // A snapshot's `recent` counts from the last call.
  void decay(double factor);

  Snapshot snapshot();
  // The shares of threads and labels are estimates.
  bool is_pooling() const { return counts_.is_pooling(); }

 private:
  u32 index_of(const process::ThreadLabel& thread) {
    return thread.serial == recent_serial_ ? recent_thread_ : find_or_add(thread);
  }
  u32 find_or_add(const process::ThreadLabel& thread);
  void name_earlier_samples(const records::CommRecord& comm);
  u32 index_of(const LabelSet& labels);
  void compact_if_needed();

  Detail detail_;
  Snapshot current_;                  // All but its counts, stacks, timeline and branch blocks.
  std::optional<MetricIndex> timer_;  // The metric that tells the CPU time.
  RunSpan span_;
  ProcessTable processes_;
  CountTable counts_;
  BranchCounter branches_;
  FlatMap<u32, u32> thread_indexes_;  // By serial.
  std::optional<u32> recent_serial_;
  u32 recent_thread_ = 0;
  FlatMap<i32, u32> unnamed_threads_;  // Their indexes, by tid.
  FlatMap<LabelSet, u32> label_indexes_{{LabelSet(), 0}};
  std::array<u32, 512> recent_labels_{};  // By CPU, which nearly always settles the rest.
  Tally at_last_decay_;
};

}  // namespace hotline::profile
