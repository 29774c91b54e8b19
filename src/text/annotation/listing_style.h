#pragma once

#include "analysis/annotation/costs.h"

namespace hotline::text {

enum class CostUnit { percent, period, samples };

// Which instructions are labelled with their offset.
enum class OffsetLevel { jump_targets, calls_too, all };

// How an annotation is shown, on the screen and as text.
struct ListingStyle {
  analysis::PercentType percent_type;
  CostUnit unit = CostUnit::percent;
  OffsetLevel offsets = OffsetLevel::jump_targets;
  bool full_addresses = false;
  bool raw = false;  // Each instruction with its address, and targets as addresses too.
  bool bytes = false;
  bool jump_counts = false;
  bool cycle_range = false;
  bool source = true;
  bool line_numbers = false;
  bool full_paths = false;
  size_t longest_name = SIZE_MAX;  // A longer callee has its template arguments folded.
  bool colour = false;             // For text only.
};

}  // namespace hotline::text
