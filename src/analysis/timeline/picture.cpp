#include "analysis/timeline/picture.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace hotline::analysis {
namespace {

using profile::TimeRange;

constexpr u64 one_second = 1'000'000'000;

struct LaneCandidate {
  std::string label;
  double cpu_time = 0;
  TimeRange seen;
  std::vector<u32> threads;
};

// The busiest come first. The shells and drivers of a build would push its compilers off the
// screen.
size_t lanes_worth_showing(std::span<const LaneCandidate> candidates, const Picture& picture) {
  constexpr size_t few_lanes = 8;
  constexpr double least_part = 0.005;
  double whole = 0;
  for (const LaneCandidate& lane : candidates) whole += lane.cpu_time;
  size_t count = candidates.size();
  while (count > few_lanes && !picture.activity->has_waits &&
         candidates[count - 1].cpu_time < least_part * whole) {
    --count;
  }
  return std::min(count, picture.query.most_lanes);
}

// Returns each thread's lane, or `none`.
std::vector<u32> choose_lanes(Picture& picture) {
  const Activity& activity = *picture.activity;
  const PictureQuery& query = picture.query;
  const auto is_sampled = [](const Activity::Process& process) { return process.cpu_time > 0; };
  picture.is_by_thread = query.lanes == LaneKind::automatic
                             ? std::ranges::count_if(activity.processes, is_sampled) <= 2
                             : query.lanes == LaneKind::thread;
  std::vector<LaneCandidate> candidates(picture.is_by_thread ? activity.threads.size() + 1
                                                             : activity.processes.size() + 1);
  for (u32 index = 0; index < activity.threads.size(); ++index) {
    const Activity::Thread& thread = activity.threads[index];
    if (thread.seen.empty() || (!activity.has_waits && !thread.seen.overlaps(query.scale.window))) {
      continue;
    }
    const Activity::Process& process = activity.processes[thread.process];
    if (!process.life.overlaps(query.scale.window)) continue;
    LaneCandidate& lane = thread.is_parked
                              ? candidates.back()
                              : candidates[picture.is_by_thread ? index : thread.process];
    lane.threads.push_back(index);
    lane.label = thread.is_parked       ? fmt::format("[{} parked]", lane.threads.size())
                 : picture.is_by_thread ? fmt::format("{} {}", thread.tid, thread.name)
                                        : fmt::format("{} {}", process.pid, process.brief);
    lane.cpu_time += thread.cpu_time;
    if (!thread.is_parked) lane.seen.extend_to(thread.seen.first);
  }
  std::erase_if(candidates, [](const LaneCandidate& lane) { return lane.threads.empty(); });
  std::ranges::stable_sort(candidates, std::greater(), &LaneCandidate::cpu_time);
  picture.lanes_left_out = candidates.size() - lanes_worth_showing(candidates, picture);
  candidates.resize(candidates.size() - picture.lanes_left_out);
  std::ranges::stable_sort(candidates, {},
                           [](const LaneCandidate& lane) { return lane.seen.first; });

  if (query.lit) picture.lanes.push_back({query.lit_label});
  std::vector<u32> lane_of(activity.threads.size(), Activity::none);
  for (LaneCandidate& lane : candidates) {
    for (const u32 thread : lane.threads) lane_of[thread] = picture.lanes.size();
    picture.lanes.push_back({std::move(lane.label)});
  }
  for (Lane& lane : picture.lanes) lane.cells.resize(query.scale.columns);
  return lane_of;
}

// A column that is narrower than the resolution shows what is around it, and not a comb.
void add_running(Picture& picture, const std::vector<u32>& lane_of) {
  const Activity& activity = *picture.activity;
  const PictureQuery& query = picture.query;
  FlatMap<std::pair<u32, u32>, float> times;  // By lane and function.
  std::vector<float> longest(picture.lanes.size());
  for (size_t column = 0; column < query.scale.columns; ++column) {
    TimeRange range = query.scale.range_of(column);
    if (const u64 lack = activity.resolution - std::min(activity.resolution, range.length());
        lack > 0) {
      range = {range.first - std::min(range.first, lack / 2), range.last + lack / 2};
    }
    range = activity.run->snapped(range);
    const auto length = static_cast<float>(range.length() + 1);
    times.clear();
    for (const Activity::Moment& moment : activity.moments_in(range)) {
      if (moment.call == Activity::none) continue;
      const u32 function = activity.calls[moment.call].shown;
      if (query.lit && (*query.lit)[moment.call]) times[{0, function}] += moment.length;
      if (lane_of[moment.thread] != Activity::none) {
        times[{lane_of[moment.thread], function}] += moment.length;
      }
    }
    std::ranges::fill(longest, 0);
    for (const auto& [key, time] : times) {
      LaneCell& cell = picture.lanes[key.first].cells[column];
      cell.running += time / length;
      if (time > longest[key.first])
        std::tie(longest[key.first], cell.function) = std::tie(time, key.second);
    }
  }
  for (Lane& lane : picture.lanes) {
    // Samples come unevenly, so one thread may seem to run for a little more than all the time.
    const float most = std::ranges::max(lane.cells, {}, &LaneCell::running).running;
    if (!picture.is_by_thread || &lane == &picture.lanes.front())
      lane.peak = std::max(std::round(most - 0.25F), 1.0F);
  }
}

void add_waits(Picture& picture, const std::vector<u32>& lane_of) {
  const TimeScale& scale = picture.query.scale;
  FlatMap<std::pair<LaneCell*, std::string_view>, float> times;
  FlatMap<LaneCell*, float> longest;
  const auto add = [&](const Activity::Wait& wait, Lane& lane) {
    for (size_t column = scale.column_at(wait.range.first);
         column <= scale.column_at(wait.range.last); ++column) {
      const TimeRange range = scale.range_of(column);
      const TimeRange inside{std::max(range.first, wait.range.first),
                             std::min(range.last, wait.range.last)};
      const float part =
          static_cast<float>(inside.length()) / static_cast<float>(range.length() + 1);
      LaneCell& cell = lane.cells[column];
      (wait.what == "CPU" ? cell.runnable : cell.blocked) += part;
      if (const float sum = times[{&cell, wait.what}] += part; sum > longest[&cell]) {
        std::tie(longest[&cell], cell.wait) = std::tie(sum, wait.what);
      }
    }
  };
  for (const Activity::Wait& wait : picture.activity->waits) {
    if (!wait.range.overlaps(scale.window)) continue;
    if (lane_of[wait.thread] != Activity::none) add(wait, picture.lanes[lane_of[wait.thread]]);
    const auto& lit = picture.query.lit;
    if (lit && wait.call != Activity::none && (*lit)[wait.call]) add(wait, picture.lanes.front());
  }
}

HeatMap heat_map_of(const Activity& activity, const PictureQuery& query) {
  HeatMap map{.start = activity.span.first, .rows = query.heat_rows};
  if (query.heat_columns == 0 || map.rows == 0) return {};
  const TimeRange window = query.scale.window;
  const u64 all_seconds = activity.span.length() / one_second + 1;
  const u64 first_shown = (window.first - std::min(window.first, map.start)) / one_second;
  const u64 seconds =
      std::min(all_seconds, std::max(window.length() / one_second + 2, u64{query.heat_columns}));
  const u64 spare = seconds - std::min(seconds, window.length() / one_second + 2);
  map.start +=
      one_second * std::min(first_shown - std::min(first_shown, spare / 2), all_seconds - seconds);
  map.seconds_a_column = (seconds + query.heat_columns - 1) / query.heat_columns;
  map.columns = (seconds + map.seconds_a_column - 1) / map.seconds_a_column;
  map.heat.resize(map.columns * map.rows);
  for (const Activity::Moment& moment :
       activity.moments_in({map.start, map.start + seconds * one_second - 1})) {
    if (query.lit && (moment.call == Activity::none || !(*query.lit)[moment.call])) continue;
    const u64 since = moment.time - map.start;
    map.heat[since / one_second / map.seconds_a_column * map.rows +
             since % one_second * map.rows / one_second] += moment.length;
  }
  const float hottest = std::max(std::ranges::max(map.heat), 1.0F);
  for (float& heat : map.heat) heat /= hottest;
  return map;
}

}  // namespace

size_t TimeScale::column_at(u64 time) const {
  const u64 since = std::clamp(time, window.first, window.last) - window.first;
  size_t column =
      static_cast<size_t>(static_cast<long double>(since) * columns / (window.length() + 1.0L));
  if (column + 1 < columns && start_of(column + 1) <= time) ++column;
  return std::min(column, columns - 1);
}

TimeRange HeatMap::range_of(size_t column, size_t row) const {
  const u64 second = start + column * seconds_a_column * one_second;
  return {second + row * one_second / rows, second + (row + 1) * one_second / rows - 1};
}

Picture draw_picture(SharedActivity activity, PictureQuery query) {
  Picture picture{std::move(activity), std::move(query)};
  const std::vector<u32> lane_of = choose_lanes(picture);
  add_running(picture, lane_of);
  add_waits(picture, lane_of);
  picture.heat_map = heat_map_of(*picture.activity, picture.query);
  return picture;
}

}  // namespace hotline::analysis
