#pragma once

// perf stat's three layouts, which scripts parse.

#include <locale>
#include <optional>
#include <string>

#include "analysis/count_summary.h"

namespace hotline::text {

struct CountStyle {
  std::string separator;  // If it is not empty, each row is fields with this between them.
  bool json = false;
  std::locale numbers = std::locale::classic();  // For people only.

  bool is_for_people() const { return separator.empty() && !json; }
};

// `target` is as in "Performance counter stats for 'make'".
std::string counts_text(const analysis::CountSummary& summary, std::string_view target,
                        const CountStyle& style);

// Empty unless the style is for people.
std::string interval_heading(const CountStyle& style);
// `seconds` is the time from the start of the run to the end of the interval.
std::string interval_text(const analysis::CountSummary& summary, double seconds,
                          const CountStyle& style);

}  // namespace hotline::text
