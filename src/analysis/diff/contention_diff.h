#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/c2c/report.h"
#include "analysis/diff/profile_diff.h"
#include "analysis/diff/side.h"

namespace hotline::analysis {

// Contention over the same data in two recordings. Addresses differ between runs, so data is known
// by the names of its fields, or failing that by the function that uses it most. All the cache
// lines of an array are therefore one of these.
struct ContentionChange {
  enum class Fate { appeared, stayed, gone };

  // What one recording has of it. All text is raw.
  struct Found {
    std::vector<size_t> lines;  // Indexes into the report's, worst first. Empty if it has none.
    c2c::Verdict verdict = c2c::Verdict::unknown;  // Of the worst.
    std::string object;
    std::vector<std::string> fields;
    std::string function;  // This and the next are of the costliest access.
    std::string source_line;
  };

  BySide<Found> found;
  // Periods are nanoseconds from the timer, and from hardware they are samples of the metric.
  Change change;

  Fate fate() const;
  // In the new recording, unless it is gone.
  const Found& latest() const { return found[fate() == Fate::gone ? old_side : new_side]; }
};

// "appeared", "stayed" or "gone".
std::string_view name_of(ContentionChange::Fate fate);

struct ContentionDiff {
  BySide<std::string> names;
  BySide<c2c::Report> reports;
  std::vector<ContentionChange> changes;  // By fate, and then the largest first.
};

// The reports have the same source and metric.
ContentionDiff compare_contention(BySide<std::string> names, BySide<c2c::Report> reports);

}  // namespace hotline::analysis
