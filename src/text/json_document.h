#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/integers.h"
#include "base/notices.h"

namespace hotline::text {

// What every JSON document starts with: its `version` and its `notices`.
nlohmann::ordered_json json_document(const std::vector<Notice>& notices);

// A count as JSON has it. Periods come from the recording, so their sum can be past any integer.
u64 whole_count(double count);

// Indented ASCII, ending in a newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const nlohmann::ordered_json& document);

}  // namespace hotline::text
