#include "text/top/live_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/call_tree_text.h"
#include "text/heat.h"
#include "text/hot_spot_cells.h"

namespace hotline::text {
namespace {

struct LiveColumn {
  bool is_number = false;
  std::vector<std::string> cells;  // The heading first.
};

LiveColumn weight_column(std::span<const analysis::WeightedSpot> rows) {
  LiveColumn column{true, {"Weight"}};
  for (const analysis::WeightedSpot& spot : rows) {
    column.cells.push_back(fmt::format("{:.4g}", spot.weight));
  }
  return column;
}

// One line for the headings and one for each row.
std::vector<std::string> aligned_lines(const std::vector<LiveColumn>& columns) {
  std::vector<std::string> lines(columns.front().cells.size());
  for (const LiveColumn& column : columns) {
    size_t width = 0;
    for (const std::string& cell : column.cells) width = std::max(width, display_width(cell));
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string& cell = column.cells[line];
      const std::string padding(width - display_width(cell), ' ');
      lines[line] += "  " + (column.is_number ? padding + cell : cell);
      if (!column.is_number && &column != &columns.back()) lines[line] += padding;
    }
  }
  return lines;
}

}  // namespace

std::string live_table(const analysis::HotSpots& spots,
                       std::span<const analysis::WeightedSpot> rows, const LiveTableStyle& style) {
  const analysis::HotSpotQuery& query = spots.query;
  std::vector<LiveColumn> columns;
  if (style.weights) columns.push_back(weight_column(rows));
  for (const analysis::Field field : style.columns) {
    LiveColumn column{!is_key(field), {std::string(column_heading(query, field))}};
    for (const auto& [row, weight] : rows) {
      const bool blank = query.hierarchy && is_key(field) && field != query.keys[row->keys - 1];
      const std::string cell = is_key(field) ? printable(key_text(*row, field, style.verbose))
                                             : measure_text(spots, *row, field, style.event);
      column.cells.push_back(blank ? "" : cell);
    }
    columns.push_back(std::move(column));
  }

  const std::vector<std::string> lines = aligned_lines(columns);
  const bool with_trees =
      query.calls && query.calls->layout != analysis::CallGraphStyle::Layout::none;
  std::string table = lines.front() + '\n';
  for (size_t index = 0; index < rows.size(); ++index) {
    const analysis::HotSpot& row = *rows[index].row;
    const double percent = spots.percent(row.costs[style.event].self, style.event);
    table += style.colour ? coloured_by_heat(lines[index + 1], percent) : lines[index + 1];
    table += '\n';
    if (with_trees && row.graph_row) {
      append_call_tree(table, spots.call_tree(row), *query.calls, spots.whole.front().period,
                       false);
    }
  }
  return table;
}

}  // namespace hotline::text
