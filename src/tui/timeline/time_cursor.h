#pragma once

#include <optional>

#include "analysis/timeline/picture.h"

namespace hotline::tui {

// The part of a run that is on screen, and a moment within it.
class TimeCursor {
 public:
  static constexpr u64 narrowest_window = 10'000'000;

  // Unless it is zoomed in, the window grows with the run.
  void fit(profile::TimeRange span, size_t columns);

  analysis::TimeScale scale() const { return {zoom_.value_or(span_), columns_}; }
  bool is_zoomed() const { return zoom_.has_value(); }
  size_t column() const { return scale().column_at(time_); }
  profile::TimeRange range() const { return scale().range_of(column()); }

  // These keep the cursor in the window, and the window in the run.
  void move_to(u64 time);
  void move_by(double columns);
  void pan(double windows);
  void zoom_by(double factor);
  void zoom_to(profile::TimeRange range);

 private:
  void place_window(double first, double length);

  profile::TimeRange span_{0, 0};
  std::optional<profile::TimeRange> zoom_;
  size_t columns_ = 1;
  u64 time_ = 0;
};

}  // namespace hotline::tui
