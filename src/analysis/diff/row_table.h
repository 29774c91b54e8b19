#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "analysis/diff/comparison.h"
#include "analysis/diff/weighed_stacks.h"

namespace hotline::analysis {

// Adds up two recordings' samples in common rows.
class RowTable {
 public:
  // A row, with the frame that has most of it in each recording.
  struct Entry {
    DiffRow row;
    BySide<std::optional<NamedFrame>> heaviest;
    BySide<double> heaviest_period{};
  };

  // All must outlive it. `moved_lines` is needed only for rows of lines.
  RowTable(const DiffQuery& query, const StableNames& names, const MovedLines* moved_lines)
      : query_(query), names_(names), moved_lines_(moved_lines) {}

  void add(const WeighedStacks& stacks);

  // With their names, samples and periods.
  std::vector<Entry> finish() &&;

 private:
  // A row that a frame belongs to.
  struct Membership {
    u32 row;
    const NamedFrame* code;
    double period = 0;
  };

  // The frame under the names that it has in both builds.
  NamedFrame stably_named(Side side, NamedFrame code) const;
  bool admits(Side side, const NamedFrame& code) const;
  u32 row_of(Side side, const NamedFrame& code);
  std::vector<Membership> memberships_of(Side side, std::span<const NamedFrame> functions);

  const DiffQuery& query_;
  const StableNames& names_;
  const MovedLines* moved_lines_;
  Grouping groups_;
  std::vector<Entry> entries_;
};

}  // namespace hotline::analysis
