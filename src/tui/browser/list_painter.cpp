#include "tui/browser/list_painter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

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
  return bar + blanks(width - width_of(bar));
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
  const int events = static_cast<int>(spots_.query.events.size());
  const int heading = width_of(text::column_heading(spots_.query, field));
  if (field == Field::overhead || field == Field::children) return std::max(heading, 7);
  int need = heading;
  for (const OutlineLine& line : lines) {
    if (line.call) continue;
    if (is_key(field)) {
      need = std::max(need, width_of(text::key_text(*line.row, field, verbose_)));
      continue;
    }
    for (int event = 0; event < events; ++event) {
      need = std::max(need, width_of(text::measure_text(spots_, *line.row, field, event)));
    }
  }
  return need;
}

int ListPainter::total_width() const {
  const int events = static_cast<int>(spots_.query.events.size());
  int total = width_of(margin({})) + (bar_width_ > 0 ? bar_width_ + 1 : 0) - column_gap;
  for (const Column& column : columns_) {
    total += (column.width + column_gap) * (is_key(column.field) ? 1 : events);
  }
  return total;
}

// The widest key gives way first, but a function's name is worth more than twice the others.
void ListPainter::squeeze() {
  constexpr int narrowest = 4;
  const auto spare = [](const Column& column) {
    if (!is_key(column.field) || column.width <= narrowest) return 0;
    return column.width * (column.field == Field::symbol ? 2 : 5);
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

Line ListPainter::headings() const {
  const analysis::HotSpotQuery& query = spots_.query;
  std::string text = blanks(width_of(margin({})));
  bool bar_is_due = bar_width_ > 0;
  for (const Column& column : columns_) {
    const std::string_view heading = text::column_heading(query, column.field);
    if (!is_key(column.field)) {
      const size_t width = (column.width + column_gap) * query.events.size() - column_gap;
      text += fmt::format("{:>{}}", heading, width) + blanks(column_gap);
      continue;
    }
    if (std::exchange(bar_is_due, false)) text += blanks(bar_width_ + 1);
    if (query.hierarchy) {
      std::vector<std::string_view> levels(query.keys.size());
      std::ranges::transform(query.keys, levels.begin(), analysis::heading_of);
      text += fmt::to_string(fmt::join(levels, " / "));
    } else {
      text += fmt::format("{0:<{1}.{1}}", heading, column.width) + blanks(column_gap);
    }
  }
  return {{text}};
}

Line ListPainter::paint(const OutlineLine& line) const {
  if (line.call) return paint_call(line);
  const analysis::HotSpot& row = *line.row;
  Line text = margin(line);
  bool bar_is_due = bar_width_ > 0;
  for (const Column& column : columns_) {
    if (!is_key(column.field)) {
      add_measure(text, row, column);
      continue;
    }
    if (std::exchange(bar_is_due, false)) {
      const double percent = spots_.percent(row);
      text.push_back({share_bar(percent, bar_width_) + " ", style::heat(percent)});
    }
    const int start = width_of(text);
    const bool is_last = &column == &columns_.back();
    const Field key = spots_.query.hierarchy ? spots_.query.keys[row.keys - 1] : column.field;
    add_key(text, row, key, is_last ? width_ - start : column.width);
    if (!is_last) text.push_back({blanks(start + column.width + column_gap - width_of(text))});
  }
  return text;
}

void ListPainter::add_measure(Line& text, const analysis::HotSpot& row,
                              const Column& column) const {
  for (size_t event = 0; event < row.costs.size(); ++event) {
    const analysis::Cost& cost = row.costs[event];
    const profile::Weight& weight = column.field == Field::children ? cost.children : cost.self;
    const bool is_share = column.field == Field::children || column.field == Field::overhead;
    Style look = is_share ? style::heat(spots_.percent(weight, event)) : style::normal;
    if (weight.samples == 0) look = style::faint;
    const std::string value = text::measure_text(spots_, row, column.field, event);
    text.push_back({fmt::format("{:>{}}", value, column.width) + blanks(column_gap), look});
  }
}

void ListPainter::add_key(Line& text, const analysis::HotSpot& row, Field key, int width) const {
  const std::string cell = text::key_text(row, key, verbose_);
  if (key != Field::symbol) {
    const bool is_context = key == Field::dso && spots_.query.keys.back() != Field::dso;
    text.push_back({elide(cell.empty() ? "[unknown]" : cell, width),
                    is_context || cell.empty() ? style::faint : style::normal});
    return;
  }
  const std::string& function = row.place->function;
  const std::string lead = elide(cell.substr(0, cell.size() - function.size()), width);
  text.push_back({lead, style_of_mode(row.place->code.frame.mode)});
  text.push_back({text::folded_name(function, std::max(width - width_of(lead), 0))});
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
  text.push_back({text::folded_name(label_of(frame, calls.key), room), look});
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
