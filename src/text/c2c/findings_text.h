#pragma once

#include <string>

#include "analysis/c2c/report.h"

namespace hotline::text::c2c {

struct FindingsStyle {
  size_t width = 100;
  size_t most_findings = 10;
  size_t most_accesses_a_field = 3;
  bool colour = false;
};

// The default report: each line's verdict, picture, fields and fix.
std::string findings_text(const analysis::c2c::Report& report, const FindingsStyle& style);

// A tree of callers in perf's layout.
void append_callers(std::string& output, const analysis::c2c::Callers& callers,
                    const analysis::CallGraphStyle& style);

}  // namespace hotline::text::c2c
