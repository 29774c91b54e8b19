#pragma once

#include <optional>
#include <string>

#include "analysis/diff/contention_diff.h"

namespace hotline::text::diff {

struct TextStyle {
  bool colour = false;
  bool whole_names = false;
  std::optional<size_t> screen_width;  // If it is for a terminal.
};

std::string diff_text(const analysis::ProfileDiff& diff, TextStyle style);
std::string diff_text(const analysis::ContentionDiff& diff, TextStyle style);

}  // namespace hotline::text::diff
