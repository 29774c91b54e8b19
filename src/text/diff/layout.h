#pragma once

// How a difference is shown, in rows of toned text that both plain output and the terminal
// interface draw.

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/contention_diff.h"

namespace hotline::text::diff {

enum class Tone { plain, strong, faint, heading, more, less };

struct Piece {
  std::string text;  // Printable.
  Tone tone = Tone::plain;
};

using Row = std::vector<Piece>;

constexpr const char* noise_legend = "~ marks a change that is within sampling noise";

struct Room {
  std::optional<size_t> screen;  // Columns are dropped and names folded to fit this width.
  size_t function = SIZE_MAX;    // Longer names are folded.
};

// Lays out one event's rows. `diff` and `event` must outlive it.
class ChangeTable {
 public:
  ChangeTable(const analysis::ProfileDiff& diff, const analysis::EventDiff& event, Room room);

  // Each recording's total, and the change.
  std::vector<Row> totals() const;
  Row heading() const;
  Row row(const analysis::DiffRow& row) const;

 private:
  std::string amount(double period) const;
  Piece period_change(const analysis::Change& change) const;
  void append_names(Row& cells, const analysis::CodeName& name, const std::string& remark,
                    Tone tone) const;

  const analysis::ProfileDiff& diff_;
  const analysis::EventDiff& event_;
  Room room_;
  bool is_narrow_;
  size_t object_width_ = 0;
  size_t line_width_ = 0;
};

// "-12.50", with a mark if it is noise, in the colour of its direction.
Piece share_change(const analysis::Change& change);

// The same for contended data.
std::vector<Row> contention_totals(const analysis::ContentionDiff& diff);
Row contention_heading();
Row contention_row(const analysis::ContentionChange& data);

}  // namespace hotline::text::diff
