#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "records/counts.h"

namespace hotline::analysis {

// The counts of one run, or the means of several, with what follows from them.
struct CountSummary {
  // Such as "1.52 insn per cycle".
  struct Ratio {
    double value = 0;
    std::string unit;
    int decimals = 3;
    bool is_percentage = false;
  };
  struct Row {
    records::EventCount count;
    double error_percent = 0;  // The standard error of the mean.
    std::optional<Ratio> ratio;
  };

  std::vector<Row> rows;
  records::Usage usage;
  double elapsed_error_seconds = 0;
  size_t runs = 1;
};

// There is at least one run.
CountSummary summarise_counts(std::span<const records::Counts> runs);

}  // namespace hotline::analysis
