#pragma once

#include <optional>
#include <string>

#include "capture/counting/counted_events.h"
#include "commands/options.h"
#include "text/count_text.h"

namespace hotline::commands {

struct StatOptions {
  capture::CountRequest counting;
  text::CountStyle style;
  size_t runs = 1;  // Zero is until the user interrupts.
  // These two are in milliseconds, and zero if they are not given.
  u32 interval = 0;
  u32 timeout = 0;
  size_t most_intervals = 0;
  std::string output;
  bool appends = false;
  std::optional<int> log_descriptor;
  bool big_numbers = true;
  bool verbose = false;

  void declare(Options& options);
  // After parsing. Throws UsageError.
  void settle(const std::vector<std::string>& operands);
};

}  // namespace hotline::commands
