#pragma once

#include <vector>

#include "analysis/filter.h"
#include "profile/sample.h"
#include "session/input.h"
#include "session/sink_list.h"
#include "session/time_ranges.h"

namespace hotline::session {

// The samples to take from a recording. The others are not counted at all.
struct SampleFilter {
  TimeRanges times;
  analysis::Filter filter;

  bool empty() const {
    return times.empty() && !filter.tests(analysis::Key::Scope::task) &&
           !filter.tests(analysis::Key::Scope::code);
  }
};

// Passes on the samples that a filter admits, and all other records.
class FilteredSink final : public SinkList {
 public:
  // Throws Error if the recording lacks the times or the CPUs to filter by. For a percentage, it
  // runs `input` once if the header does not say when the samples start and end.
  FilteredSink(SampleFilter filter, Input& input, std::vector<profile::SampleSink*> sinks);

  // What to hand to Input::run(): the sinks themselves if there is nothing to filter.
  std::vector<profile::SampleSink*> entries() {
    return filter_.empty() ? sinks() : std::vector<profile::SampleSink*>{this};
  }
  u64 samples_dropped() const { return dropped_; }

  // Makes the snapshot's elapsed time that of the ranges.
  void narrow(profile::Snapshot& snapshot) const;

  void on_sample(const profile::Sample& sample) override;
  void on_batch_end() override;

 private:
  SampleFilter filter_;
  analysis::FilterCache cache_;
  Input& input_;
  u64 dropped_ = 0;
  profile::TimeRange sampled_;
  bool has_any_in_time_ = false;
};

}  // namespace hotline::session
