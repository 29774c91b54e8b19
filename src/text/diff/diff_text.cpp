#include "text/diff/diff_text.h"

#include <fmt/format.h>

#include "text/diff/layout.h"

namespace hotline::text::diff {
namespace {

constexpr size_t widest_function = 64;

std::string toned_text(const std::vector<Row>& rows, bool colour) {
  // By Tone.
  constexpr std::array<std::string_view, 6> codes{"", "1", "2", "1", "31", "38;5;33"};
  std::string text;
  for (const Row& row : rows) {
    for (const Piece& piece : row) {
      const std::string_view code = colour ? codes[static_cast<size_t>(piece.tone)] : "";
      text += code.empty() ? piece.text : fmt::format("\x1b[{}m{}\x1b[0m", code, piece.text);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string diff_text(const analysis::ProfileDiff& diff, TextStyle style) {
  std::vector<Row> rows;
  for (const analysis::EventDiff& event : diff.events) {
    const ChangeTable table(diff, event,
                            {.function = style.whole_names ? SIZE_MAX : widest_function});
    for (const Row& total : table.totals()) rows.push_back(total);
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
  return toned_text(rows, style.colour);
}

std::string diff_text(const analysis::ContentionDiff& diff, TextStyle style) {
  std::vector<Row> rows = contention_totals(diff);
  if (diff.changes.empty()) return toned_text(rows, style.colour);
  rows.emplace_back();
  rows.push_back(contention_heading());
  for (const analysis::ContentionChange& data : diff.changes) rows.push_back(contention_row(data));
  rows.emplace_back();
  rows.push_back({{fmt::format("{}.", noise_legend)}});
  return toned_text(rows, style.colour);
}

}  // namespace hotline::text::diff
