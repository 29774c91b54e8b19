#include "tui/browser/list_painter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "text/call_tree_text.h"
#include "text/folded_name.h"
#include "text/hot_spot_cells.h"
#include "tui/canvas.h"

namespace hotline::tui {
namespace {

using analysis::Field;

constexpr int column_gap = 2;
constexpr int nesting_indent = 2;

std::string blanks(int count) { return std::string(std::max(count, 0), ' '); }

std::string share_bar(double percent, int width) {
  constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = std::lround(std::clamp(percent, 0.0, 100.0) / 100 * width * 8);
  std::string bar;
  for (int whole = 0; whole < length / 8; ++whole) bar += "█";
  bar += eighths[length % 8];
  return bar;
}

Style style_of_mode(records::CpuMode mode) {
  return mode == records::CpuMode::user ? style::faint : style::kernel;
}

// The chosen columns hold until the user regroups, which leaves the query with no order of its own.
analysis::Fields columns_for(const analysis::HotSpotQuery& query, analysis::Fields columns) {
  if (query.order.empty() || query.hierarchy) {
    std::erase_if(columns, analysis::is_key);
    // A hierarchy has one column, in which each row shows its own key.
    const size_t keys =
        query.hierarchy ? std::min<size_t>(1, query.keys.size()) : query.keys.size();
    columns.insert(columns.end(), query.keys.begin(), query.keys.begin() + keys);
  }
  if (!query.has_children()) std::erase(columns, Field::children);
  return columns;
}

}  // namespace

ListPainter::ListPainter(const Outline& outline, const analysis::Fields& chosen, bool verbose)
    : spots_(*outline.spots), verbose_(verbose) {
  for (const Field field : columns_for(spots_.query, chosen)) columns_.push_back({field});
}

void ListPainter::fit(std::span<const OutlineLine> lines, int width, ColumnNeeds& needs) {
  width_ = width;
  bar_width_ = width < 80 || width == unlimited_width ? 0 : std::min(width / 13, 12);
  for (Column& column : columns_) {
    int& need = needs[column.field];
    column.width = need = std::max(need, need_of(column.field, lines));
    // One long file name must not push all the functions to the right.
    if (column.field == Field::dso && !verbose_) {
      column.width = std::min(need, std::max(width / 5, 17));
    }
  }
  // The bar is the first to go when names have too little room.
  constexpr int enough_for_a_name = 44;
  const int spare = columns_.empty() ? 0 : std::max(columns_.back().width - enough_for_a_name, 0);
  if (total_width() - spare > width) bar_width_ = 0;
  squeeze();
}

int ListPainter::need_of(Field field, std::span<const OutlineLine> lines) const {
  const int events = static_cast<int>(spots_.query.metrics.size());
  const int heading = width_of(text::column_heading(spots_.query, field));
  if (field == Field::overhead || field == Field::children) return std::max(heading, 7);
  int need = heading;
  for (const OutlineLine& line : lines) {
    if (line.call) continue;
    if (is_key(field)) {
      const Line cell = key_cell(*line.row, field, unlimited_width);
      need = std::max(need, width_of(cell));
      continue;
    }
    for (int event = 0; event < events; ++event) {
      need = std::max(need, width_of(text::measure_text(spots_, *line.row, field, event)));
    }
  }
  return need;
}

int ListPainter::total_width() const {
  const int events = static_cast<int>(spots_.query.metrics.size());
  int total = width_of(margin({})) + (bar_width_ > 0 ? bar_width_ + 1 : 0) - column_gap;
  for (const Column& column : columns_) {
    total += (column.width + column_gap) * (is_key(column.field) ? 1 : events);
  }
  return total;
}

// The widest key gives way first, but the names of a function and of what it waits for are worth
// more than the others.
void ListPainter::squeeze() {
  constexpr int narrowest = 4;
  const auto spare = [](const Column& column) {
    if (!is_key(column.field) || column.width <= narrowest) return 0;
    if (names_function(column.field)) return column.width * 2;
    return column.width * (column.field == Field::wait ? 3 : 5);
  };
  for (Column& column : columns_) column.width = std::min(column.width, width_);
  for (int excess = total_width() - width_; excess > 0; --excess) {
    const auto widest = std::ranges::max_element(columns_, {}, spare);
    if (widest == columns_.end() || spare(*widest) == 0) break;
    --widest->width;
  }
}

Line ListPainter::margin(const OutlineLine& line) const {
  if (!spots_.query.calls && !spots_.query.hierarchy) return {{" "}};
  // Deep stacks must leave room for their names.
  const int indent = static_cast<int>(std::min<size_t>(line.depth * nesting_indent, width_ / 2));
  const char* marker = line.is_open ? "- " : "+ ";
  return {{blanks(1 + indent)}, {line.can_open ? marker : "  ", style::accent}};
}

bool ListPainter::has_bar_before(const Column& column) const {
  const auto first_key = std::ranges::find_if(columns_, analysis::is_key, &Column::field);
  return bar_width_ > 0 && first_key != columns_.end() && &*first_key == &column;
}

// The margin, a column for each event of each measure, the bar, and the keys.
text::Table ListPainter::table() const {
  std::vector<text::TableColumn> layout(1);
  for (const Column& column : columns_) {
    const auto width = static_cast<size_t>(column.width);
    if (has_bar_before(column))
      layout.push_back({.width = static_cast<size_t>(bar_width_), .after = 1});
    if (is_key(column.field)) {
      layout.push_back({.width = width, .after = &column == &columns_.back() ? 0U : column_gap});
    } else {
      layout.insert(layout.end(), spots_.query.metrics.size(),
                    {width, text::Align::right, 0, column_gap});
    }
  }
  return text::Table(std::move(layout));
}

Line ListPainter::headings() const {
  const analysis::HotSpotQuery& query = spots_.query;
  text::Table::Row cells{{{blanks(width_of(margin({})))}}};
  for (const Column& column : columns_) {
    std::string heading(text::column_heading(query, column.field));
    if (has_bar_before(column)) cells.emplace_back();
    if (!is_key(column.field)) {
      cells.resize(cells.size() + query.metrics.size() - 1);
    } else if (query.hierarchy) {
      std::vector<std::string_view> levels(query.keys.size());
      std::ranges::transform(query.keys, levels.begin(), analysis::heading_of);
      heading = fmt::to_string(fmt::join(levels, " / "));
    } else {
      heading = heading.substr(0, column.width);
    }
    cells.push_back({{heading}});
  }
  return table().lay_out(std::move(cells));
}

Line ListPainter::paint(const OutlineLine& line) const {
  if (line.call) return paint_call(line);
  const analysis::HotSpot& row = *line.row;
  text::Table::Row cells{margin(line)};
  for (const Column& column : columns_) {
    if (!is_key(column.field)) {
      for (size_t event = 0; event < row.costs.size(); ++event)
        cells.push_back(measure_cell(row, column.field, event));
      continue;
    }
    if (has_bar_before(column)) {
      const double percent = spots_.percent(row);
      cells.push_back({{share_bar(percent, bar_width_), style::heat(percent)}});
    }
    const Field key = spots_.query.hierarchy ? spots_.query.keys[row.keys - 1] : column.field;
    const bool is_last = &column == &columns_.back();
    cells.push_back(
        key_cell(row, key, is_last ? width_ - width_of(table().lay_out(cells)) : column.width));
  }
  return table().lay_out(std::move(cells));
}

Line ListPainter::measure_cell(const analysis::HotSpot& row, Field measure, size_t event) const {
  const analysis::Cost& cost = row.costs[event];
  const profile::Weight& weight = measure == Field::children ? cost.children : cost.self;
  const bool is_share =
      row.parked_threads == 0 && (measure == Field::children || measure == Field::overhead);
  const Style look = is_share ? style::heat(spots_.percent(weight, event)) : style::normal;
  return {
      {text::measure_text(spots_, row, measure, event), weight.samples == 0 ? style::faint : look}};
}

Line ListPainter::key_cell(const analysis::HotSpot& row, Field key, int width) const {
  const std::string cell = cell_text(row, key, verbose_);
  if (!names_function(key)) {
    const bool is_context = key == Field::dso && spots_.query.keys.back() != Field::dso;
    return {{elide(cell.empty() ? "[unknown]" : cell, width),
             is_context || cell.empty() ? style::faint : style::normal}};
  }
  const std::string function = label_of(key_of(key), row.source());
  const std::string lead = elide(cell.substr(0, cell.size() - function.size()), width);
  const analysis::NamedFrame& code = row.place->code;
  return {{lead, style_of_mode(code.frame.mode)},
          {text::folded_name(code.is_unnamed() ? code.readable_label() : function,
                             std::max(width - width_of(lead), 0))}};
}

Line ListPainter::paint_call(const OutlineLine& line) const {
  const analysis::CallGraphStyle& calls = *spots_.query.calls;
  const analysis::NamedFrame& frame = *line.call->frame;
  const std::string value =
      line.fork ? text::call_tree_value(*line.call, *line.fork, calls, spots_.whole.front().period)
                : "";
  Line text = margin(line);
  text.push_back({fmt::format("{:>8}  ", value), style::heat(spots_.percent(line.call->total))});
  const int room = std::max(width_ - width_of(text), 0);
  Style look = frame.frame.mode == records::CpuMode::user ? style::normal : style::kernel;
  look.dim = frame.inlined;
  text.push_back(
      {text::folded_name(frame.is_unnamed() ? frame.readable_label() : label_of(frame, calls.key),
                         room),
       look});
  return text;
}

std::string outline_text(const Outline& outline, const analysis::Fields& chosen, bool verbose) {
  ListPainter painter(outline, chosen, verbose);
  ColumnNeeds needs;
  painter.fit(outline.lines, ListPainter::unlimited_width, needs);
  std::string text;
  const auto append = [&text](const Line& line) {
    for (const Span& span : line) append_printable(text, span.text);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  append(painter.headings());
  for (const OutlineLine& line : outline.lines) append(painter.paint(line));
  return text;
}

}  // namespace hotline::tui
