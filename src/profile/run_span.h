#pragma once

#include "profile/count.h"
#include "records/run_description.h"
#include "records/side_band.h"

namespace hotline::profile {

// From the start of a run to its latest record, whether or not the target was running.
class RunSpan {
 public:
  explicit RunSpan(const records::RunDescription& run)
      : attached_(run.clock_reference ? run.clock_reference->clock_time : 0) {}

  void on_record(const records::SideBand& record) {
    if (record.time == 0) return;
    if (const auto* comm = record.as<records::CommRecord>(); span_.empty() && comm && comm->exec) {
      attached_ = 0;
    }
    span_.extend_to(record.time);
  }

  // `samples` is from the first to the last. An idle target has no record until the run's end, but
  // the recorder has noted when it began.
  TimeRange with(TimeRange samples) const {
    TimeRange span = span_;
    if (!samples.empty() && samples.first != 0) span.extend_to(samples.first);
    if (!samples.empty() && samples.first != 0) span.extend_to(samples.last);
    if (attached_ != 0 && !span.empty()) span.first = std::min(span.first, attached_);
    return span;
  }

 private:
  u64 attached_;
  TimeRange span_;
};

}  // namespace hotline::profile
