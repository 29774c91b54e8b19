#pragma once

#include "analysis/timeline/activity.h"

namespace hotline::analysis {

// A range of time, cut into equal columns.
struct TimeScale {
  profile::TimeRange window;
  size_t columns = 1;

  u64 start_of(size_t column) const {
    return window.first +
           static_cast<u64>(static_cast<long double>(window.length() + 1) * column / columns);
  }
  profile::TimeRange range_of(size_t column) const {
    return {start_of(column), std::max(start_of(column + 1) - 1, start_of(column))};
  }
  // The nearest, for a time outside the window.
  size_t column_at(u64 time) const;
};

struct LaneCell {
  // In threads: 1 is one thread's time for all of the column.
  float running = 0;
  float runnable = 0;
  float blocked = 0;
  u32 function = Activity::none;  // The one that ran most.
  std::string_view wait;          // What was waited for longest.
};

struct Lane {
  std::string label;  // Raw.
  std::vector<LaneCell> cells;
  float peak = 1;  // The most that any cell runs, or at least one thread.
};

// Seconds across, and the fraction of a second down.
struct HeatMap {
  u64 start = 0;
  u64 seconds_a_column = 1;
  size_t columns = 0;
  size_t rows = 0;
  std::vector<float> heat;  // Column by column, from 0 to 1.

  // In the first second of its column.
  profile::TimeRange range_of(size_t column, size_t row) const;
};

enum class LaneKind { automatic, thread, process };

struct PictureQuery {
  TimeScale scale;
  LaneKind lanes = LaneKind::automatic;
  size_t most_lanes = 500;  // The busiest are kept.
  size_t heat_columns = 0;
  size_t heat_rows = 0;
  // By call. If it is given, the first lane and the heat map are of these calls alone.
  std::shared_ptr<const std::vector<bool>> lit;
  std::string lit_label;
};

struct Picture {
  SharedActivity activity;
  PictureQuery query;
  bool is_by_thread = true;
  std::vector<Lane> lanes;  // In the order in which they began.
  size_t lanes_left_out = 0;
  HeatMap heat_map;
};

Picture draw_picture(SharedActivity activity, PictureQuery query);

}  // namespace hotline::analysis
