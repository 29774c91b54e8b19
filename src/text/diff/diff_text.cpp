#include "text/diff/diff_text.h"

#include <fmt/format.h>

#include "text/diff/layout.h"

namespace hotline::text::diff {
namespace {

constexpr size_t widest_function = 64;

std::string text_of_rows(const std::vector<StyledLine>& rows, bool colour) {
  std::string text;
  for (const StyledLine& row : rows) text += terminal_text(row, colour);
  return text;
}

}  // namespace

std::string diff_text(const analysis::ProfileDiff& diff, TextStyle style) {
  std::vector<StyledLine> rows;
  for (const analysis::EventDiff& event : diff.events) {
    const ChangeTable table(diff, event,
                            style.whole_names ? Room() : Room{style.screen_width, widest_function});
    for (const StyledLine& total : table.totals()) rows.push_back(total);
    rows.emplace_back();
    rows.push_back(table.heading());
    for (const analysis::DiffRow& row : event.rows) rows.push_back(table.row(row));
    rows.emplace_back();
    if (event.slight_rows == 0) continue;
    rows.push_back({{fmt::format("--percent-limit 0 adds {} small row{}.", event.slight_rows,
                                 event.slight_rows == 1 ? "" : "s")}});
    if (&event != &diff.events.back()) rows.emplace_back();
  }
  if (diff.children) rows.push_back({{"Each row includes what it calls."}});
  rows.push_back({{fmt::format("{}.", noise_legend)}});
  return text_of_rows(rows, style.colour);
}

std::string diff_text(const analysis::ContentionDiff& diff, TextStyle style) {
  std::vector<StyledLine> rows = contention_totals(diff);
  if (diff.changes.empty()) return text_of_rows(rows, style.colour);
  rows.emplace_back();
  rows.push_back(contention_heading());
  for (const analysis::ContentionChange& data : diff.changes) rows.push_back(contention_row(data));
  rows.emplace_back();
  rows.push_back({{fmt::format("{}.", noise_legend)}});
  return text_of_rows(rows, style.colour);
}

}  // namespace hotline::text::diff
