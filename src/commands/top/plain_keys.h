#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "records/run_description.h"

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

struct PlainKey {
  char letter;
  std::string meaning;
  std::string value;     // The current one.
  std::string question;  // Empty for a key that acts at once.
  // Throws Error for an answer that it cannot use.
  std::function<void(std::string_view answer)> apply;
};

// The keys of `top --stdio` that change `settings`, as they stand now.
std::vector<PlainKey> plain_keys(PlainSettings& settings, const records::RunDescription& run);

// The page that lists them.
std::string plain_key_list(const std::vector<PlainKey>& keys);

}  // namespace hotline::commands
