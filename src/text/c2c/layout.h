#pragma once

// How a contended line is shown, in rows of styled text that both plain output and the terminal
// interface draw.

#include <optional>
#include <string>
#include <vector>

#include "analysis/c2c/report.h"
#include "text/styled_text.h"

namespace hotline::text::c2c {

struct Row {
  StyledLine spans;
  std::optional<size_t> access;  // Indexes Line::accesses.
};
using Rows = std::vector<Row>;

// "FALSE SHARING", in its colour.
Span verdict_title(analysis::c2c::Verdict verdict);

// What percentages are shares of: "sampled time", "HITMs".
std::string_view scale_of(const analysis::c2c::Report& report);

// "2 contended cache lines in 4012 timer samples; 0.3% have no recoverable address"
std::string summary_of(const analysis::c2c::Report& report);

// "global", "heap or stack", "shared memory".
std::string_view kind_of_memory(const analysis::c2c::Line& line);

// "read", "written" or "updated".
std::string_view action_of(const analysis::c2c::Access& access);

// "4711, 4712", or "8 threads".
std::string threads_of(const std::set<i32>& tids);

// Without the decorations of the C library's internal aliases.
std::string_view plain_name(std::string_view symbol);

// The line's fields by name. Raw.
std::string field_list(const analysis::c2c::Line& line);

// "heap or stack at 0x5c0", or "about 4096 lines, global".
std::string place_of(const analysis::c2c::Finding& finding, const analysis::c2c::Report& report);

// What a finding of several lines says above the picture of one. Empty for a single line.
std::string caption_of(const analysis::c2c::Finding& finding, const analysis::c2c::Line& line);

// A finding's heading and fix, around the picture and fields of one of its lines.
Rows lay_out_finding(const analysis::c2c::Report& report, size_t finding, size_t line, size_t width,
                     size_t most_accesses_a_field);

// If nothing was found and that proves nothing: why, and what to run. Else it is empty.
std::string doubt_text(const analysis::c2c::Report& report);
Rows lay_out_doubt(const analysis::c2c::Report& report, size_t width);

}  // namespace hotline::text::c2c
