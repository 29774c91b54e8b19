#pragma once

#include <string>
#include <vector>

#include "analysis/filter.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// An object in which some samples have no function's name, or no source line.
struct Missing {
  enum class What { names, lines };

  What what = What::names;
  std::string object;  // As in the dso column. Raw, like all the text here.
  std::string path;
  double samples = 0;  // Those that were taken in such code.
  double percent = 0;
  binary::Diagnosis why;
  double callers_percent = 0;  // Of the others, those that have it among their callers.
};

struct MissingNamesQuery {
  std::vector<profile::MetricIndex> metrics;  // Empty for all.
  Filter filter;
  bool lines = false;  // Also list named code that has no line. That reads debug information.
};

// Names before lines, and the most sampled first. Not for the screen's thread.
std::vector<Missing> find_missing_names(const profile::Snapshot& snapshot,
                                        const MissingNamesQuery& query);

}  // namespace hotline::analysis
