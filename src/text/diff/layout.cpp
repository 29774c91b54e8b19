#include "text/diff/layout.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/c2c/layout.h"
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

Tone tone_of_change(double change, bool is_noise) {
  if (is_noise) return Tone::faint;
  return change > 0 ? Tone::more : Tone::less;
}

std::string padded(const std::string& text, size_t width) {
  return text + std::string(width - std::min(width, display_width(text)), ' ');
}

Piece to_the_right(Piece piece, size_t width) {
  return {fmt::format(" {:>{}}", piece.text, width - 1), piece.tone};
}

std::string ratio_of(const Change& change) {
  if (change.before.period == 0) return change.after.period == 0 ? "" : "new";
  if (change.after.period == 0) return "gone";
  const double factor = change.after.period / change.before.period;
  return factor >= 10 ? fmt::format("{:.0f}x", factor)
                      : fmt::format("{:+.0f}%", 100 * (factor - 1));
}

Piece share_cell(const analysis::Amount& amount) {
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

Piece ChangeTable::period_change(const Change& change) const {
  return {fmt::format("{}{}{}", change.period() < 0 ? '-' : '+', amount(std::abs(change.period())),
                      change.period_is_noise ? '~' : ' '),
          tone_of_change(change.period(), change.period_is_noise)};
}

Piece share_change(const Change& change) {
  return {fmt::format("{:+.2f}{}", change.points(), change.share_is_noise ? '~' : ' '),
          tone_of_change(change.points(), change.share_is_noise)};
}

std::vector<Row> ChangeTable::totals() const {
  const auto total = [&](analysis::Side side, const analysis::Amount& whole) {
    return Row{{labelled(side, {diff_.old_name, diff_.new_name})},
               {amount(whole.period), Tone::strong},
               {fmt::format(" {}{} in {:.0f} samples", event_.is_time ? "of " : "",
                            printable(event_.event), whole.samples)}};
  };
  Row after = total(analysis::new_side, event_.whole.after);
  Piece change = period_change(event_.whole);
  change.text = fmt::format("  {} {}", change.text, ratio_of(event_.whole));
  after.push_back(change);
  return {total(analysis::old_side, event_.whole.before), after};
}

Row ChangeTable::heading() const {
  Row cells;
  const auto add = [&](std::string text, size_t width) {
    cells.push_back(to_the_right({std::move(text), Tone::heading}, width));
  };
  if (!is_narrow_) add("Old", amount_width);
  add("New", amount_width);
  add("Change ", amount_width + 2);
  add("", ratio_width);
  if (!is_narrow_) add("Old %", share_width);
  add("New %", share_width);
  add("Change ", share_width + 1);
  append_names(cells, {"Object", "Function", "Line"}, "", Tone::heading);
  return cells;
}

Row ChangeTable::row(const analysis::DiffRow& row) const {
  const Change& change = row.change;
  const auto amount_cell = [this](const analysis::Amount& cost) {
    return to_the_right({cost.samples > 0 ? amount(cost.period) : "-"}, amount_width);
  };
  Row cells;
  if (!is_narrow_) cells.push_back(amount_cell(change.before));
  cells.push_back(amount_cell(change.after));
  cells.push_back(to_the_right(period_change(change), amount_width + 2));
  cells.push_back(to_the_right({ratio_of(change), cells.back().tone}, ratio_width));
  if (!is_narrow_) cells.push_back(to_the_right(share_cell(change.before), share_width));
  cells.push_back(to_the_right(share_cell(change.after), share_width));
  cells.push_back(to_the_right(share_change(change), share_width + 1));
  std::string remark = row.old_line.empty() ? "" : fmt::format("  (was {})", row.old_line);
  if (!remark.empty() && row.old_line == row.name.line) remark = "  (old line)";
  if (!row.source.empty()) remark += "  " + row.source;
  append_names(cells, row.name, remark,
               change.is_noise(diff_.by_share) ? Tone::plain : Tone::strong);
  return cells;
}

void ChangeTable::append_names(Row& cells, const analysis::CodeName& name,
                               const std::string& remark, Tone tone) const {
  const auto add_column = [&](const std::string& text, size_t width, Tone column_tone) {
    cells.push_back(
        {" " + padded(room_.screen ? folded_name(text, width) : printable(text), width) + " ",
         column_tone});
  };
  if (diff_.grain == Grain::object) return cells.push_back({" " + printable(name.object), tone});
  const bool is_heading = tone == Tone::heading;
  if (!is_narrow_) add_column(name.object, object_width_, is_heading ? tone : Tone::plain);
  if (diff_.grain == Grain::line) {
    add_column(name.line.empty() ? "-" : name.line, line_width_, tone);
  }
  size_t used = 1;
  for (const Piece& cell : cells) used += display_width(cell.text);
  const size_t left = room_.screen ? std::max(*room_.screen, used + 1) - used : SIZE_MAX;
  cells.push_back({" " + folded_name(name.function, std::min(left, room_.function)), tone});
  if (!remark.empty()) cells.push_back({printable(remark), Tone::faint});
}

std::vector<Row> contention_totals(const analysis::ContentionDiff& diff) {
  std::vector<Row> rows;
  for (const analysis::Side side : analysis::both_sides) {
    const analysis::c2c::Report& report = diff.reports[side];
    rows.push_back({{labelled(side, diff.names)},
                    {fmt::format("{} contended line{}", report.lines.size(),
                                 report.lines.size() == 1 ? "" : "s"),
                     Tone::strong},
                    {fmt::format("; false sharing takes {:.1f}% of {}", report.false_percent(),
                                 c2c::scale_of(report))}});
  }
  return rows;
}

Row contention_heading() {
  return {{fmt::format(" {:8}{:>8}{:>8}{:>9}  {:16} Data", "", "Old", "New", "Change ", "Sharing"),
           Tone::heading}};
}

Row contention_row(const analysis::ContentionChange& data) {
  constexpr std::array fate_tones{Tone::more, Tone::strong, Tone::less};
  const analysis::ContentionChange::Found& found = data.latest();
  std::string what =
      found.fields.empty() ? "unnamed data" : fmt::to_string(fmt::join(found.fields, ", "));
  if (found.lines.size() > 1) what += fmt::format(" ({} lines)", found.lines.size());
  std::string where = "  in " + found.function;
  if (!found.source_line.empty()) where += " at " + found.source_line;
  return {
      {fmt::format(" {:8}", name_of(data.fate())), fate_tones[static_cast<size_t>(data.fate())]},
      to_the_right(share_cell(data.change.before), share_width),
      to_the_right(share_cell(data.change.after), share_width),
      to_the_right(share_change(data.change), share_width + 1),
      {fmt::format("  {:16} ", verdict_change(data))},
      {printable(what), Tone::strong},
      {printable(where), Tone::faint}};
}

}  // namespace hotline::text::diff
