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
  bool list_searched = false;
};

// An object with under 1% of the samples gets only a detail, unless the view does not count them.
void add_missing_notices(std::span<const analysis::Missing> list, const MissingNoticeStyle& style,
                         Notices& notices);

// The note that closes text output, with every line behind "# ". An object has one line, and only
// with 1% of the samples, unless `verbose`.
std::string missing_names_note(std::span<const analysis::Missing> list, bool verbose);

nlohmann::ordered_json missing_names_json(std::span<const analysis::Missing> list);

}  // namespace hotline::text
