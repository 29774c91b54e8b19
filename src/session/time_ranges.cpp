#include "session/time_ranges.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::session {
namespace {

[[noreturn]] void reject_time(std::string_view text, std::string_view problem) {
  throw UsageError(fmt::format("'{}' {}", text, problem),
                   "give seconds as START,STOP, or parts as 0%-10% or 10%/2");
}

// Exactly, since a double cannot hold a day's nanoseconds and more.
u64 parse_seconds_as_nanoseconds(std::string_view text) {
  constexpr size_t digits = 9;
  const size_t point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  if (fraction.size() > digits) reject_time(text, "is finer than a nanosecond");
  fraction.resize(digits, '0');
  const auto time = parse_number<u64>(std::string(text.substr(0, point)) + fraction);
  if (!time || text == ".") reject_time(text, "is not a time in seconds");
  return *time;
}

double parse_percent_as_share(std::string_view text) {
  const auto percent =
      text.ends_with('%') ? parse_number<double>(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent || !(*percent >= 0 && *percent <= 100)) {
    reject_time(text, "is not a percentage from 0% to 100%");
  }
  return *percent / 100;
}

}  // namespace

TimeRanges::TimeRanges(std::string_view text) {
  if (text.find('%') != std::string_view::npos) {
    for (const std::string_view share : split(text, ',')) shares_.push_back(parse_share(share));
  } else {
    for (const std::string_view range : split(text, ' ')) ranges_.push_back(parse_range(range));
  }
}

TimeRanges::Range TimeRanges::parse_range(std::string_view text) {
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos) reject_time(text, "has no comma between start and stop");
  const std::string_view start = text.substr(0, comma);
  const std::string_view stop = text.substr(comma + 1);
  Range range{start.empty() ? 0 : parse_seconds_as_nanoseconds(start),
              stop.empty() ? 0 : parse_seconds_as_nanoseconds(stop)};
  if (range.last == 0) range.last = std::numeric_limits<u64>::max();
  if (range.last < range.first) reject_time(text, "ends before it starts");
  return range;
}

TimeRanges::Share TimeRanges::parse_share(std::string_view text) {
  if (const size_t dash = text.find('-'); dash != std::string_view::npos) {
    const Share share{parse_percent_as_share(text.substr(0, dash)),
                      parse_percent_as_share(text.substr(dash + 1))};
    if (share.end < share.start) reject_time(text, "ends before it starts");
    return share;
  }
  const size_t slash = text.find('/');
  const double width = parse_percent_as_share(text.substr(0, slash));
  const u32 slice =
      slash == std::string_view::npos ? 1 : parse_number<u32>(text.substr(slash + 1)).value_or(0);
  constexpr double rounding = 1e-9;
  if (slice == 0 || width * slice > 1 + rounding) reject_time(text, "is not a slice that exists");
  return {width * (slice - 1), std::min(width * slice, 1.0)};
}

void TimeRanges::anchor(u64 first, u64 last) {
  const auto time_at = [&](double share) {
    return first + static_cast<u64>(std::round(static_cast<long double>(share) * (last - first)));
  };
  for (const Share& share : shares_) {
    // A sample on the border of two slices belongs to the later one.
    const u64 end = time_at(share.end);
    if (end != 0) ranges_.push_back({time_at(share.start), end == last ? end : end - 1});
  }
}

u64 TimeRanges::period_within(u64 time, u64 period) const {
  double within = 0;
  for (const Range& range : ranges_) {
    within += profile::period_within(range, time, static_cast<double>(period));
  }
  return within < static_cast<double>(period) ? static_cast<u64>(within) : period;
}

profile::TimeRange TimeRanges::hull() const {
  Range hull;
  for (const Range& range : ranges_) {
    hull.extend_to(range.first);
    hull.extend_to(range.last);
  }
  return hull;
}

u64 TimeRanges::length_within(profile::TimeRange span) const {
  u64 length = 0;
  for (const Range& range : ranges_) {
    length += Range{std::max(range.first, span.first), std::min(range.last, span.last)}.length();
  }
  return std::min(length, span.length());
}

bool TimeRanges::contains(u64 time) const {
  return std::ranges::any_of(ranges_, [time](const Range& range) { return range.contains(time); });
}

}  // namespace hotline::session
