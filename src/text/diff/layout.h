#pragma once

// How a difference is shown, in rows of styled text that both plain output and the terminal
// interface draw.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/contention_diff.h"
#include "text/table.h"

namespace hotline::text::diff {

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
  std::vector<StyledLine> totals() const;
  StyledLine heading() const;
  StyledLine row(const analysis::DiffRow& row) const;

 private:
  std::string amount(double period) const;
  Span period_change(const analysis::Change& change) const;
  // `figures` are those of all the columns, of which a narrow screen shows only some.
  StyledLine lay_out(const std::array<Span, 7>& figures, const analysis::CodeName& name, Style look,
                     Style object_look) const;

  const analysis::ProfileDiff& diff_;
  const analysis::EventDiff& event_;
  Room room_;
  bool is_narrow_;
  size_t object_width_ = 0;
  size_t line_width_ = 0;
};

// "-12.50", with a mark if it is noise, in the colour of its direction.
Span share_change(const analysis::Change& change);

// The same for contended data.
std::vector<StyledLine> contention_totals(const analysis::ContentionDiff& diff);
StyledLine contention_heading();
StyledLine contention_row(const analysis::ContentionChange& data);

}  // namespace hotline::text::diff
