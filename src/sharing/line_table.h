#pragma once

#include <functional>
#include <vector>

#include "base/flat_map.h"
#include "sharing/meetings.h"
#include "sharing/snapshot.h"

namespace hotline::sharing {

struct TableLimits {
  size_t backlog = 0;  // Accesses.
  size_t rows = 1 << 19;
};

// Sums accesses by line, in bounded memory.
//
// Most lines are never contended, and summing them all would take memory without end. So a line is
// summed only once it is followed. Until then its accesses wait in a backlog, which forgets its
// older half when full.
class LineTable {
 public:
  explicit LineTable(TableLimits limits) : limits_(limits) { backlog_.reserve(limits.backlog); }

  bool follows(const LineId& id) const { return indexes_.contains(id); }
  void follow(Line line);

  void add(const Access& access);

  // Sums what waits in the backlog for lines that are now followed.
  void flush();

  // Scales every count, and forgets the backlog and whatever has faded away.
  void decay(double factor);

  // The lines for which `wanted` holds, as of the last settling.
  std::vector<Line> lines(const std::function<bool(const Line&)>& wanted) const;

  // Lets the caller see, and renumber, the stacks that are referred to.
  void for_each_touch(const std::function<void(Touch&)>& visit);

  u64 forgotten() const { return forgotten_; }

 private:
  struct Entry {
    Line line;
    MeetingDetector detector;
  };

  static profile::Fingerprint key_of_row(const Touch& touch, u32 entry);
  void sum(u32 index, const Access& access);
  void forget_lightest_rows();
  void reindex();

  TableLimits limits_;
  std::vector<Entry> entries_;
  size_t settled_entries_ = 0;
  FlatMap<LineId, u32> indexes_;
  profile::FingerprintIndex row_indexes_;
  size_t row_count_ = 0;
  std::vector<Access> backlog_;
  u64 forgotten_ = 0;
};

}  // namespace hotline::sharing
