#include "text/c2c/columns.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "text/table.h"

namespace hotline::text::c2c {
namespace {

constexpr std::string_view gap = "  ";

void end_line(std::string& output) {
  output.erase(output.find_last_not_of(' ') + 1);
  output += '\n';
}

}  // namespace

std::string banner(std::string_view title) {
  constexpr size_t width = 49;
  return fmt::format("{0:=<{1}}\n{2:^{1}}\n{0:=<{1}}\n", "", width, title);
}

std::string heading_of(std::span<const Column> columns) {
  std::string above = "# ";
  std::string labels = "# ";
  std::string dots = "# ";
  size_t span = 0;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    labels += fmt::format("{:>{}}{}", column.label, column.width, gap);
    dots += fmt::format("{:.>{}}{}", "", column.width, gap);
    if (!column.above.starts_with('-')) {
      above += fmt::format("{:>{}}{}", column.above, column.width, gap);
    } else if (index + 1 < columns.size() && columns[index + 1].above == column.above) {
      span += column.width + gap.size();
    } else {
      const std::string title = fmt::format(" {} ", column.above.substr(1));
      const size_t width = std::exchange(span, 0) + column.width;
      const std::string dashes((width - title.size() + 1) / 2, '-');
      above += fmt::format("{:-<{}}{}", dashes + title, width, gap);
    }
  }
  for (std::string* line : {&above, &labels, &dots}) end_line(*line);
  return "#\n" + above + labels + dots + "#\n";
}

void append_cells(std::string& output, std::span<const Column> columns,
                  std::span<const std::string> cells) {
  std::vector<TableColumn> layout;
  for (const Column& column : columns)
    layout.push_back({column.width, column.left ? Align::left : Align::right, gap.size()});
  Table::Row row;
  for (const std::string& cell : cells) row.push_back({{cell}});
  for (const Span& span : Table(std::move(layout)).lay_out(std::move(row))) output += span.text;
  end_line(output);
}

std::string count_cell(double count) { return std::to_string(std::llround(count)); }

std::string percent_cell(double part, double whole) {
  return fmt::format("{:.2f}%", whole > 0 ? 100 * part / whole : 0);
}

std::string memory_node_cell(const analysis::c2c::HardwareFigures& figures) {
  return figures.memory_nodes.empty() ? "N/A"
                                      : fmt::format("{}", fmt::join(figures.memory_nodes, ","));
}

}  // namespace hotline::text::c2c
