#include "tui/timeline/time_cursor.h"

#include <algorithm>

namespace hotline::tui {

void TimeCursor::fit(profile::TimeRange span, size_t columns) {
  span_ = {span.first, std::max(span.first, span.last)};
  columns_ = std::max<size_t>(columns, 1);
  move_to(time_);
}

void TimeCursor::move_to(u64 time) {
  time_ = std::clamp(time, span_.first, span_.last);
  if (!zoom_ || zoom_->contains(time_)) return;
  const auto length = static_cast<double>(zoom_->length());
  place_window(static_cast<double>(time_ - span_.first) - length / 2, length);
}

void TimeCursor::move_by(double columns) {
  const double width = static_cast<double>(scale().window.length()) / static_cast<double>(columns_);
  const double since = static_cast<double>(range().first - span_.first) + (columns + 0.5) * width;
  move_to(span_.first +
          static_cast<u64>(std::clamp(since, 0.0, static_cast<double>(span_.length()))));
}

void TimeCursor::pan(double windows) {
  const profile::TimeRange window = scale().window;
  const auto length = static_cast<double>(window.length());
  place_window(
      static_cast<double>(window.first - std::min(window.first, span_.first)) + windows * length,
      length);
  const profile::TimeRange now = scale().window;
  move_to(std::clamp(time_ - window.first + now.first, now.first, now.last));
}

// The cursor stays in its column.
void TimeCursor::zoom_by(double factor) {
  const double length = std::max(static_cast<double>(scale().window.length()) / factor,
                                 static_cast<double>(narrowest_window));
  const double before = (static_cast<double>(column()) + 0.5) / static_cast<double>(columns_);
  place_window(static_cast<double>(time_ - span_.first) - before * length, length);
}

void TimeCursor::zoom_to(profile::TimeRange range) {
  constexpr double margin = 0.25;
  const auto length = static_cast<double>(std::max(range.length(), narrowest_window));
  time_ = std::clamp(range.first, span_.first, span_.last);
  place_window(static_cast<double>(time_ - span_.first) - margin * length,
               (1 + 2 * margin) * length);
}

// `first` is counted from the start of the run.
void TimeCursor::place_window(double first, double length) {
  const double spare = static_cast<double>(span_.length()) - length;
  zoom_.reset();
  if (spare <= 0) return;
  const u64 start = span_.first + static_cast<u64>(std::clamp(first, 0.0, spare));
  zoom_ = {start, start + static_cast<u64>(length)};
}

}  // namespace hotline::tui
