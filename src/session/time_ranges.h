#pragma once

#include <string_view>
#include <vector>

#include "base/integers.h"
#include "profile/count.h"

namespace hotline::session {

// The value of --time. Either seconds, as `script` prints them, with blanks between ranges and
// either end left open: "12.5,13 20,". Or parts of the recording: "0%-10%,90%-100%", "10%/2" (the
// second tenth), "10%" (the first).
class TimeRanges {
 public:
  TimeRanges() = default;
  // Throws UsageError.
  explicit TimeRanges(std::string_view text);
  explicit TimeRanges(std::vector<profile::TimeRange> ranges) : ranges_(std::move(ranges)) {}

  bool empty() const { return ranges_.empty() && shares_.empty(); }

  // Percentages mean nothing until they are given the times of the first and the last sample.
  bool is_relative() const { return !shares_.empty(); }
  void anchor(u64 first, u64 last);

  bool contains(u64 time) const;
  // See profile::period_within().
  u64 period_within(u64 time, u64 period) const;
  // From the start of the first to the end of the last.
  profile::TimeRange hull() const;
  // How much of the span they cover.
  u64 length_within(profile::TimeRange span) const;

 private:
  using Range = profile::TimeRange;
  struct Share {
    double start;
    double end;
  };

  static Range parse_range(std::string_view text);
  static Share parse_share(std::string_view text);

  std::vector<Range> ranges_;
  std::vector<Share> shares_;
};

}  // namespace hotline::session
