#pragma once

#include "profile/snapshot.h"

namespace hotline::profile {

// A snapshot with its timeline set apart, so that the views that have no use for times do not pay
// for keeping them in step.
struct TimedRun {
  explicit TimedRun(Snapshot whole)
      : timeline(std::exchange(whole.timeline, {})),
        snapshot(std::make_shared<const Snapshot>(std::move(whole))) {}

  // What the timeline still has of the run.
  TimeRange span() const {
    return {std::max(snapshot->start, timeline.kept_since()), snapshot->start + snapshot->elapsed};
  }

  // The least range of whole buckets around it. Its figures are then those of `--time`.
  TimeRange snapped(TimeRange range) const {
    const u64 width = timeline.bucket_nanoseconds();
    return {align_down(range.first, width), align_down(range.last, width) + width - 1};
  }

  // `ranges` are in order, and do not overlap.
  Snapshot slice(std::span<const TimeRange> ranges) const {
    return snapshot->slice(timeline, ranges);
  }

  Timeline timeline;
  SharedSnapshot snapshot;
};

using SharedTimedRun = std::shared_ptr<const TimedRun>;

}  // namespace hotline::profile
