#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/top/plain_settings.h"
#include "records/run_description.h"

namespace hotline::commands {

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
