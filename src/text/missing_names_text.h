#pragma once

#include <span>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "analysis/missing_names.h"
#include "base/notices.h"

namespace hotline::text {

// "No names for 12.50% of the samples, in libfoo.so (/usr/lib/libfoo.so)". Raw.
std::string missing_headline(const analysis::Missing& missing);

// How a command words and ranks what is missing, among its notices.
struct MissingNoticeStyle {
  Severity severity = Severity::note;
  double least_percent = 0;  // An object with a smaller share gets only a detail.
  bool list_searched = false;
};

// One with no samples is of a view that does not count them.
void add_missing_notices(std::span<const analysis::Missing> list, const MissingNoticeStyle& style,
                         Notices& notices);

// The note that closes text output, with every line behind "# ". Empty if nothing is missing.
std::string missing_names_note(std::span<const analysis::Missing> list);

nlohmann::ordered_json missing_names_json(std::span<const analysis::Missing> list);

}  // namespace hotline::text
