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
  double samples = 0;  // For names, also those that have such a frame among their callers.
  double percent = 0;
  binary::Diagnosis why;
  bool counts_callers = false;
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
