#include "text/top/live_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/call_tree_text.h"
#include "text/hot_spot_cells.h"
#include "text/styled_text.h"
#include "text/table.h"

namespace hotline::text {
namespace {

Table::Row cells_of(const analysis::HotSpots& spots, const analysis::WeightedSpot& spot,
                    const LiveTableStyle& style) {
  const analysis::HotSpotQuery& query = spots.query;
  const analysis::HotSpot& row = *spot.row;
  Table::Row cells;
  if (style.weights) cells.push_back({{fmt::format("{:.4g}", spot.weight)}});
  for (const analysis::Field field : style.columns) {
    if (!is_key(field)) {
      cells.push_back({{measure_text(spots, row, field, style.event)}});
    } else if (!query.hierarchy || field == query.keys[row.keys - 1]) {
      cells.push_back({{printable(cell_text(row, field, style.verbose))}});
    } else {
      cells.emplace_back();
    }
  }
  return cells;
}

// One line for the headings and one for each row.
std::vector<std::string> aligned_lines(const analysis::HotSpots& spots,
                                       std::span<const analysis::WeightedSpot> rows,
                                       const LiveTableStyle& style) {
  std::vector<TableColumn> columns;
  std::vector<Table::Row> cells(1);
  const auto add_column = [&](std::string_view heading, Align align) {
    columns.push_back({.align = align, .before = 2});
    cells.front().push_back({{std::string(heading)}});
  };
  if (style.weights) add_column("Weight", Align::right);
  for (const analysis::Field field : style.columns)
    add_column(column_heading(spots.query, field), is_key(field) ? Align::left : Align::right);
  for (const analysis::WeightedSpot& spot : rows) cells.push_back(cells_of(spots, spot, style));

  Table table(std::move(columns));
  for (const Table::Row& row : cells) table.widen_for(row);
  std::vector<std::string> lines;
  for (Table::Row& row : cells) {
    lines.push_back(terminal_text(table.lay_out(std::move(row)), false));
    lines.back().pop_back();
  }
  return lines;
}

}  // namespace

std::string live_table(const analysis::HotSpots& spots,
                       std::span<const analysis::WeightedSpot> rows, const LiveTableStyle& style) {
  const analysis::HotSpotQuery& query = spots.query;
  const std::vector<std::string> lines = aligned_lines(spots, rows, style);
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
