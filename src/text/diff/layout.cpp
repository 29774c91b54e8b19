#include "text/diff/layout.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "text/c2c/layout.h"
#include "text/durations.h"
#include "text/folded_name.h"

namespace hotline::text::diff {
namespace {

using analysis::Change;
using analysis::Grain;

constexpr size_t amount_width = 11;
constexpr size_t share_width = 8;
constexpr size_t ratio_width = 7;
constexpr size_t widest_object = 20;
constexpr size_t widest_line = 32;
constexpr size_t least_roomy_width = 110;

Style style_of_change(double change, bool is_noise) {
  if (is_noise) return style::faint;
  return change > 0 ? style::hot : style::cool;
}

TableColumn figure_column(size_t width) { return {width - 1, Align::right, 1}; }

Table contention_table() {
  return Table({{8, Align::left, 1},
                figure_column(share_width),
                figure_column(share_width),
                figure_column(share_width + 1),
                {16, Align::left, 2, 1},
                {}});
}

std::string ratio_of(const Change& change) {
  if (change.before.period == 0) return change.after.period == 0 ? "" : "new";
  if (change.after.period == 0) return "gone";
  const double factor = change.after.period / change.before.period;
  return factor >= 10 ? fmt::format("{:.0f}x", factor)
                      : fmt::format("{:+.0f}%", 100 * (factor - 1));
}

Span share_cell(const analysis::Amount& amount) {
  return {amount.samples > 0 ? fmt::format("{:.2f}%", amount.percent) : "-"};
}

std::string labelled(analysis::Side side, const analysis::BySide<std::string>& names) {
  const size_t width =
      std::max(display_width(printable(names[0])), display_width(printable(names[1])));
  return (side == analysis::old_side ? "Old: " : "New: ") +
         padded(printable(names[side]), width + 2);
}

std::string verdict_change(const analysis::ContentionChange& data) {
  const auto& [before, after] = data.found;
  if (data.fate() == analysis::ContentionChange::Fate::stayed && before.verdict != after.verdict) {
    return fmt::format("{}, was {}", name_of(after.verdict), name_of(before.verdict));
  }
  return std::string(name_of(data.latest().verdict));
}

}  // namespace

ChangeTable::ChangeTable(const analysis::ProfileDiff& diff, const analysis::EventDiff& event,
                         Room room)
    : diff_(diff),
      event_(event),
      room_(room),
      is_narrow_(room.screen && *room.screen < least_roomy_width) {
  object_width_ = line_width_ = std::string_view("Object").size();
  for (const analysis::DiffRow& row : event.rows) {
    object_width_ = std::max(object_width_, std::min(row.name.object.size(), widest_object));
    line_width_ = std::max(line_width_, std::min(row.name.line.size(), widest_line));
  }
}

// A table has one unit, so that its figures can be compared by eye.
std::string ChangeTable::amount(double period) const {
  const double largest = std::max(event_.whole.before.period, event_.whole.after.period);
  if (event_.is_time) {
    return largest >= 1e10 ? fmt::format("{:.2f} s", period / 1e9)
                           : fmt::format("{:.1f} ms", period / 1e6);
  }
  if (largest >= 1e10) return fmt::format("{:.2f} G", period / 1e9);
  return largest >= 1e7 ? fmt::format("{:.2f} M", period / 1e6) : fmt::format("{:.0f}", period);
}

Span ChangeTable::period_change(const Change& change) const {
  return {fmt::format("{}{}{}", change.period() < 0 ? '-' : '+', amount(std::abs(change.period())),
                      change.period_is_noise ? '~' : ' '),
          style_of_change(change.period(), change.period_is_noise)};
}

Span share_change(const Change& change) {
  return {fmt::format("{:+.2f}{}", change.points(), change.share_is_noise ? '~' : ' '),
          style_of_change(change.points(), change.share_is_noise)};
}

std::vector<StyledLine> ChangeTable::totals() const {
  const auto total = [&](analysis::Side side, const analysis::Amount& whole) {
    return StyledLine{{labelled(side, {diff_.old_name, diff_.new_name})},
                      {amount(whole.period), style::strong},
                      {fmt::format(" {}{} in {:.0f} samples", event_.is_time ? "of " : "",
                                   printable(event_.event), whole.samples)}};
  };
  StyledLine after = total(analysis::new_side, event_.whole.after);
  Span change = period_change(event_.whole);
  change.text = fmt::format("  {} {}", change.text, ratio_of(event_.whole));
  after.push_back(change);
  std::vector<StyledLine> lines{total(analysis::old_side, event_.whole.before), after};
  if (const auto [old_time, new_time] = diff_.elapsed_seconds; old_time > 0 && new_time > 0) {
    lines.push_back({{fmt::format("Elapsed: {}, then ", duration_text(old_time))},
                     {duration_text(new_time), style::strong},
                     {fmt::format("  {:+}%", std::lround(100 * (new_time / old_time - 1)))}});
  }
  return lines;
}

StyledLine ChangeTable::heading() const {
  const auto title = [](const char* text) { return Span{text, style::strong}; };
  return lay_out({title("Old"), title("New"), title("Change "), title(""), title("Old %"),
                  title("New %"), title("Change ")},
                 {"Object", "Function", "Line"}, style::strong, style::strong);
}

StyledLine ChangeTable::row(const analysis::DiffRow& row) const {
  const Change& change = row.change;
  const auto amount_cell = [this](const analysis::Amount& cost) {
    return Span{cost.samples > 0 ? amount(cost.period) : "-"};
  };
  const Span difference = period_change(change);
  StyledLine line = lay_out(
      {amount_cell(change.before), amount_cell(change.after), difference,
       Span{ratio_of(change), difference.style}, share_cell(change.before),
       share_cell(change.after), share_change(change)},
      row.name, change.is_noise(diff_.by_share) ? style::normal : style::strong, style::normal);

  std::string remark = row.old_line.empty() ? "" : fmt::format("  (was {})", row.old_line);
  if (!remark.empty() && row.old_line == row.name.line) remark = "  (old line)";
  if (!row.source.empty()) remark += "  " + row.source;
  if (!remark.empty()) line.push_back({printable(remark), style::faint});
  return line;
}

StyledLine ChangeTable::lay_out(const std::array<Span, 7>& figures, const analysis::CodeName& name,
                                Style look, Style object_look) const {
  constexpr std::array widths{amount_width, amount_width, amount_width + 2, ratio_width,
                              share_width,  share_width,  share_width + 1};
  constexpr std::array is_of_old_run{true, false, false, false, true, false, false};
  std::vector<TableColumn> columns;
  Table::Row cells;
  size_t used = 1;
  const auto add = [&](const TableColumn& column, Span cell) {
    used += column.before + std::max(column.width, display_width(cell.text)) + column.after;
    columns.push_back(column);
    cells.push_back({std::move(cell)});
  };
  const auto add_name = [&](const std::string& text, size_t width, Style its_look) {
    add({width, Align::left, 1, 1},
        {room_.screen ? folded_name(text, width) : printable(text), its_look});
  };
  for (size_t index = 0; index < figures.size(); ++index) {
    if (!is_narrow_ || !is_of_old_run[index]) add(figure_column(widths[index]), figures[index]);
  }
  if (diff_.grain == Grain::object) {
    add({.before = 1}, {printable(name.object), look});
  } else {
    if (!is_narrow_) add_name(name.object, object_width_, object_look);
    if (diff_.grain == Grain::line)
      add_name(name.line.empty() ? "-" : name.line, line_width_, look);
    const size_t left = room_.screen ? std::max(*room_.screen, used + 1) - used : SIZE_MAX;
    const std::string function =
        room_.screen ? readable_name(name.function, name.object) : name.function;
    add({.before = 1}, {folded_name(function, std::min(left, room_.function)), look});
  }
  return Table(std::move(columns)).lay_out(std::move(cells));
}

std::vector<StyledLine> contention_totals(const analysis::ContentionDiff& diff) {
  std::vector<StyledLine> rows;
  for (const analysis::Side side : analysis::both_sides) {
    const analysis::c2c::Report& report = diff.reports[side];
    rows.push_back({{labelled(side, diff.names)},
                    {fmt::format("{} contended line{}", report.lines.size(),
                                 report.lines.size() == 1 ? "" : "s"),
                     style::strong},
                    {fmt::format("; false sharing takes {:.1f}% of {}", report.false_percent(),
                                 c2c::scale_of(report))}});
  }
  return rows;
}

StyledLine contention_heading() {
  Table::Row cells;
  for (const char* title : {"", "Old", "New", "Change ", "Sharing", "Data"})
    cells.push_back({{title, style::strong}});
  return contention_table().lay_out(std::move(cells));
}

StyledLine contention_row(const analysis::ContentionChange& data) {
  constexpr std::array fate_styles{style::hot, style::strong, style::cool};
  const analysis::ContentionChange::Found& found = data.latest();
  std::string what =
      found.fields.empty() ? "unnamed data" : fmt::to_string(fmt::join(found.fields, ", "));
  if (found.lines.size() > 1) what += fmt::format(" ({} lines)", found.lines.size());
  std::string where = "  in " + found.function;
  if (!found.source_line.empty()) where += " at " + found.source_line;
  return contention_table().lay_out(
      {{{std::string(name_of(data.fate())), fate_styles[static_cast<size_t>(data.fate())]}},
       {share_cell(data.change.before)},
       {share_cell(data.change.after)},
       {share_change(data.change)},
       {{verdict_change(data)}},
       {{printable(what), style::strong}, {printable(where), style::faint}}});
}

}  // namespace hotline::text::diff
