#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "profile/count.h"

namespace hotline::profile {

// As --time takes it: "4711.250000000,4711.500000000".
std::string time_option_text(TimeRange range);

// A count in the bucket of time that starts at `time`.
struct TimedCount {
  u64 time = 0;
  Count count;
};

// A run's counts, by when they were sampled.
//
// At first a bucket is one instant, and holds one sample. Whenever the counts pass their limit, the
// buckets double in width, and equal counts within each are added up. So memory is bounded for a
// run of any length.
//
// Counts are stored in segments that never change once they are sealed, so a copy shares them.
class Timeline {
 public:
  // What gives way once buckets are some milliseconds wide.
  enum class Overflow {
    widen,  // The precision in time.
    thin,   // The precision in weight, as if fewer samples had been taken.
  };

  // With no limit, or one of zero, it is off, and nothing may be added.
  Timeline() = default;
  explicit Timeline(size_t most_counts, Overflow overflow = Overflow::widen)
      : most_counts_(most_counts), overflow_(overflow) {}

  bool is_on() const { return most_counts_ != 0; }
  size_t size() const { return sealed_counts_ + open_.size(); }
  u64 bucket_nanoseconds() const { return bucket_nanoseconds_; }
  // Its weights are estimates.
  bool is_thinned() const { return is_thinned_; }
  u64 kept_since() const { return kept_since_; }

  void add(u64 time, const Count& count);
  // Call it before making a copy.
  void seal();
  // It may keep some that are older.
  void forget_before(u64 time);

  // The buckets that start in the range, in about the order of time.
  template <typename Visit>
  void for_each(const Visit& visit, TimeRange range = {0, ~u64{0}}) const {
    const auto visit_within = [&](const std::vector<TimedCount>& counts) {
      for (const TimedCount& one : counts) {
        if (range.contains(one.time)) visit(one);
      }
    };
    for (const auto& segment : sealed_) {
      if (segment->span.overlaps(range)) visit_within(segment->counts);
    }
    visit_within(open_);
  }

  // Adds the counts of `other`, as `change` gives them, and takes its limit and its width.
  void append(const Timeline& other, const std::function<Count(u64 time, Count)>& change);
  void append(const Timeline& other, const std::function<Count(Count)>& change) {
    append(other, [&](u64, const Count& count) { return change(count); });
  }

 private:
  struct Segment {
    std::vector<TimedCount> counts;
    TimeRange span;
  };

  void make_room();

  size_t most_counts_ = 0;
  Overflow overflow_ = Overflow::widen;
  u64 bucket_nanoseconds_ = 1;
  bool is_thinned_ = false;
  u64 kept_since_ = 0;
  std::vector<std::shared_ptr<const Segment>> sealed_;
  size_t sealed_counts_ = 0;
  std::vector<TimedCount> open_;
  FlatMap<std::array<u64, 3>, u32> places_in_open_;  // Only once buckets are wide.
};

}  // namespace hotline::profile
