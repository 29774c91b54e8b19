#include "text/timeline/picture_text.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/folded_name.h"
#include "text/table.h"

namespace hotline::text {
namespace {

using analysis::Activity;
using analysis::LaneCell;

constexpr Style waiting_in_lane{.foreground = Colour{141}};
constexpr Style lit_in_lane{.foreground = Colour{213}, .bold = true};

bool mostly_waits(const LaneCell& cell) {
  return cell.running < 0.1 * (cell.blocked + cell.runnable) && cell.blocked + cell.runnable > 0.3;
}

// The colour comes from the name, so a function looks the same in every lane.
Style style_of_cell(const analysis::Picture& picture, size_t lane, const LaneCell& cell) {
  constexpr std::array<i16, 8> colours{208, 39, 70, 178, 167, 37, 111, 143};
  if (mostly_waits(cell)) return waiting_in_lane;
  if (cell.function == Activity::none) return style::faint;
  if (lane == 0 && picture.query.lit) return lit_in_lane;
  const size_t hash = std::hash<std::string_view>()(picture.activity->name_of(cell.function));
  return {.foreground = Colour{colours[hash % colours.size()]}};
}

std::string_view caption_of(const Activity& activity, const LaneCell& cell) {
  if (mostly_waits(cell)) return cell.wait;
  return cell.function != Activity::none ? activity.name_of(cell.function) : "";
}

// Writes `label` into a line of plain ASCII, unless it would touch what is there.
void place_tick(std::string& line, size_t column, const std::string& label) {
  const size_t from = column - std::min<size_t>(column, 1);
  if (column + label.size() > line.size() || line.find_first_not_of(' ', from) != line.npos) return;
  line.replace(column, label.size(), label);
}

}  // namespace

StyledLine time_axis(const analysis::Picture& picture) {
  constexpr double least_columns_a_tick = 11;
  const analysis::TimeScale& scale = picture.query.scale;
  const u64 origin = picture.activity->run->snapshot->start;
  const double least_step = least_columns_a_tick * static_cast<double>(scale.window.length() + 1) /
                            static_cast<double>(scale.columns);
  const double power = std::pow(10, std::floor(std::log10(std::max(least_step, 1.0))));
  const double factor = least_step <= 2 * power ? 2 : least_step <= 5 * power ? 5 : 10;
  const auto step = static_cast<u64>(std::min(power * factor, 1e18));
  const int decimals =
      std::max(9 - static_cast<int>(std::log10(static_cast<double>(step) * 1.01)), 0);
  std::string line(scale.columns, ' ');
  const u64 since = scale.window.first - std::min(scale.window.first, origin);
  for (u64 tick = (since + step - 1) / step * step; tick - since <= scale.window.length();
       tick += step) {
    place_tick(line, scale.column_at(origin + tick),
               fmt::format("|{:.{}f} s", static_cast<double>(tick) / 1e9, decimals));
  }
  return {{line, style::faint}};
}

StyledLine lane_bars(const analysis::Picture& picture, size_t lane) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const analysis::Lane& own = picture.lanes[lane];
  StyledLine line;
  for (const LaneCell& cell : own.cells) {
    const auto height =
        static_cast<size_t>(std::lround(std::min(cell.running / own.peak, 1.0F) * 7));
    const char* glyph = mostly_waits(cell) ? (cell.runnable > cell.blocked ? "░" : "·")
                        : cell.running > 0 ? blocks[height]
                                           : " ";
    line.push_back({glyph, style_of_cell(picture, lane, cell)});
  }
  return line;
}

StyledLine lane_captions(const analysis::Picture& picture, size_t lane) {
  constexpr size_t narrowest_caption = 4;
  const std::vector<LaneCell>& cells = picture.lanes[lane].cells;
  if (lane == 0 && picture.query.lit) return {};
  const auto caption_at = [&](size_t column) {
    return caption_of(*picture.activity, cells[column]);
  };
  StyledLine line;
  for (size_t first = 0, end = 0; first < cells.size(); first = end) {
    while (end < cells.size() && caption_at(end) == caption_at(first)) ++end;
    const std::string name =
        end - first >= narrowest_caption ? folded_name(caption_at(first), end - first - 1) : "";
    line.push_back({padded(name, end - first), style_of_cell(picture, lane, cells[first])});
  }
  return line;
}

size_t heat_cell_width(const analysis::HeatMap& map, size_t width) {
  constexpr size_t widest = 8;
  return std::clamp<size_t>(width / std::max<size_t>(map.columns, 1), 1, widest);
}

StyledLine heat_row(const analysis::HeatMap& map, size_t row, size_t width) {
  constexpr std::array shades{"·", "░", "▒", "▓", "█"};
  constexpr std::array<i16, 5> colours{244, 179, 214, 208, 196};
  StyledLine line;
  for (size_t column = 0; column < map.columns; ++column) {
    const float heat = map.heat[column * map.rows + row];
    const auto level = static_cast<size_t>(std::lround(heat * 4));
    Span cell{"", {.foreground = Colour{colours[level]}}};
    for (size_t left = heat_cell_width(map, width); left > 0; --left) {
      cell.text += heat > 0 ? shades[level] : " ";
    }
    line.push_back(std::move(cell));
  }
  return line;
}

std::string heat_axis(const analysis::Picture& picture, size_t width) {
  const analysis::HeatMap& map = picture.heat_map;
  const u64 origin = picture.activity->run->snapshot->start;
  const size_t cell = heat_cell_width(map, width);
  std::string line(width, ' ');
  for (size_t column = 0; column < map.columns; column += cell > 4 ? 1 : cell > 1 ? 5 : 10) {
    place_tick(line, column * cell,
               fmt::format("|{}", (map.range_of(column, 0).first - origin) / 1'000'000'000));
  }
  return line;
}

std::string heat_row_label(const analysis::HeatMap& map, size_t row) {
  return fmt::format("+{} ms", 1000 * row / map.rows);
}

std::string range_text(profile::TimeRange range, u64 run_start) {
  const auto seconds = [&](u64 time) {
    return static_cast<double>(time - std::min(time, run_start)) / 1e9;
  };
  return fmt::format("{:.3f} to {:.3f} s", seconds(range.first), seconds(range.last));
}

std::vector<StyledLine> lay_out_picture(const analysis::Picture& picture, size_t label_width) {
  std::vector<StyledLine> lines;
  const auto add = [&](const std::string& label, StyledLine line) {
    line.insert(line.begin(), {padded(std::string(clip_to_width(printable(label), label_width - 1)),
                                      label_width)});
    trim_end(line);
    lines.push_back(std::move(line));
  };
  add("", time_axis(picture));
  for (size_t lane = 0; lane < picture.lanes.size(); ++lane) {
    add(picture.lanes[lane].label, lane_bars(picture, lane));
    add("", lane_captions(picture, lane));
    if (lines.back().empty()) lines.pop_back();
  }
  if (picture.lanes_left_out > 0) add(fmt::format("{} more", picture.lanes_left_out), {});
  const size_t width = picture.query.scale.columns;
  lines.emplace_back();
  add(picture.query.lit ? picture.query.lit_label : "Second",
      {{heat_axis(picture, width), style::faint}});
  for (size_t row = 0; row < picture.heat_map.rows; ++row) {
    add("  " + heat_row_label(picture.heat_map, row), heat_row(picture.heat_map, row, width));
  }
  return lines;
}

}  // namespace hotline::text
