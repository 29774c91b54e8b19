#pragma once

#include <string>
#include <vector>

#include "records/event.h"

namespace hotline::commands {

// What the keys of `top --stdio` change.
struct PlainSettings {
  double delay = 1;
  bool zeroing = false;
  size_t rows = 0;  // Zero for what fits.
  std::vector<records::EventIndex> events;
  size_t current_event = 0;  // A position in `events`.
  bool weighted = false;
  double least_samples = 5;
  double least_annotation_percent = 5;
  std::string annotated_symbol;
  bool hide_kernel = false;
  bool hide_user = false;
};

}  // namespace hotline::commands
