#pragma once

#include <vector>

#include "commands/input.h"
#include "commands/time_ranges.h"
#include "profile/sample.h"

namespace hotline::commands {

// --time, -C, --pid and --tid. An empty list lets everything through.
struct SampleFilter {
  TimeRanges times;
  std::vector<u32> cpus;
  std::vector<i32> pids;
  std::vector<i32> tids;

  void declare(Options& options);

  bool empty() const { return times.empty() && cpus.empty() && pids.empty() && tids.empty(); }

  // For a report: as in perf, --pid and --tid only hide rows there, and leave the totals alone.
  SampleFilter without_threads() const { return {times, cpus}; }
};

// Passes on the samples that a filter admits, and all other records.
class FilteredSink final : public profile::SampleSink {
 public:
  // Throws Error if the recording lacks the times or the CPUs to filter by. For a percentage, it
  // runs `input` once if the header does not say when the samples start and end.
  FilteredSink(SampleFilter filter, Input& input, profile::SampleSink& next);

  // What to hand to Input::run(): `next` itself if there is nothing to filter.
  profile::SampleSink* entry() { return filter_.empty() ? &next_ : this; }

  u64 samples_dropped() const { return dropped_; }

  void on_sample(const profile::Sample& sample) override;
  void on_record(records::Record record) override { next_.on_record(record); }
  void on_batch_end() override { next_.on_batch_end(); }

 private:
  bool admits(const records::SampleId& sample) const;

  SampleFilter filter_;
  profile::SampleSink& next_;
  u64 dropped_ = 0;
};

}  // namespace hotline::commands
