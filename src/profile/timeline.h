#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "profile/count.h"

namespace hotline::profile {

// A count in the bucket of time that starts at `time`.
struct TimedCount {
  u64 time = 0;
  Count count;
};

// A run's counts, by when they were sampled.
//
// At first a bucket is one instant, and holds one sample. Whenever the counts pass their limit, the
// buckets double in width, and equal counts within each are added up. So memory is bounded for a
// run of any length, and what is lost is precision in time and never weight.
//
// Counts are stored in segments that never change once they are sealed, so a copy shares them.
class Timeline {
 public:
  // With no limit, or one of zero, it is off, and nothing may be added.
  Timeline() = default;
  explicit Timeline(size_t most_counts) : most_counts_(most_counts) {}

  bool is_on() const { return most_counts_ != 0; }
  size_t size() const { return sealed_counts_ + open_.size(); }
  u64 bucket_nanoseconds() const { return bucket_nanoseconds_; }

  void add(u64 time, const Count& count);
  // Call it before making a copy.
  void seal();

  // In the order in which they were added, or once buckets have widened, of time.
  void for_each(const std::function<void(const TimedCount&)>& visit) const;
  // The buckets that start in the range.
  Timeline slice(TimeRange range) const;
  // Adds the counts of `other`, as `renumber` gives them, and takes its limit and its width.
  void append(const Timeline& other, const std::function<Count(Count)>& renumber);

 private:
  struct Segment {
    std::vector<TimedCount> counts;
    TimeRange span;
  };

  void widen();

  size_t most_counts_ = 0;
  u64 bucket_nanoseconds_ = 1;
  std::vector<std::shared_ptr<const Segment>> sealed_;
  size_t sealed_counts_ = 0;
  std::vector<TimedCount> open_;
};

// Adds up the counts that differ only in their weights. Each sum is where its first part was.
std::vector<Count> sum_counts(const Timeline& timeline);

}  // namespace hotline::profile
