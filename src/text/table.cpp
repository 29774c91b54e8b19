#include "text/table.h"

#include <algorithm>

#include "base/printable.h"

namespace hotline::text {
namespace {

size_t width_of_cell(const StyledLine& cell) {
  size_t width = 0;
  for (const Span& span : cell) width += display_width(span.text);
  return width;
}

}  // namespace

void Table::widen_for(const Row& row) {
  for (size_t index = 0; index < row.size(); ++index) {
    columns_[index].width = std::max(columns_[index].width, width_of_cell(row[index]));
  }
}

StyledLine Table::lay_out(Row row) const {
  StyledLine line;
  for (size_t index = 0; index < row.size(); ++index) {
    const TableColumn& column = columns_[index];
    StyledLine& cell = row[index];
    if (cell.empty()) cell.emplace_back();
    const size_t padding = column.width - std::min(column.width, width_of_cell(cell));
    const bool is_ragged = index + 1 == columns_.size() && column.after == 0;
    cell.front().text.insert(0, column.before + (column.align == Align::right ? padding : 0), ' ');
    cell.back().text.append(
        column.after + (column.align == Align::left && !is_ragged ? padding : 0), ' ');
    std::ranges::move(cell, std::back_inserter(line));
  }
  return line;
}

std::string padded(std::string text, size_t width) {
  text.append(width - std::min(width, display_width(text)), ' ');
  return text;
}

}  // namespace hotline::text
