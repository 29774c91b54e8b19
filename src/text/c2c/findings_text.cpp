#include "text/c2c/findings_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "text/c2c/layout.h"
#include "text/call_tree_text.h"

namespace hotline::text::c2c {

void append_callers(std::string& output, const analysis::c2c::Callers& callers,
                    const analysis::CallGraphStyle& style) {
  append_call_tree(output, callers.tree, style, callers.tree.total.period, false);
}

std::string findings_text(const analysis::c2c::Report& report, const FindingsStyle& style) {
  std::string output = summary_of(report) + ".\n";
  for (const Row& row : lay_out_doubt(report, style.width)) {
    output += terminal_text(row.spans, style.colour);
  }
  size_t rest = report.slight_lines;
  for (size_t index = 0; index < report.findings.size(); ++index) {
    const analysis::c2c::Finding& finding = report.findings[index];
    if (index >= style.most_findings) {
      rest += finding.line_count;
      continue;
    }
    output += '\n';
    for (const Row& row :
         lay_out_finding(report, index, finding.shown, style.width, style.most_accesses_a_field)) {
      output += terminal_text(row.spans, style.colour);
      if (!row.access) continue;
      if (const auto& callers = report.lines[finding.shown].accesses[*row.access].callers) {
        append_callers(output, *callers, *report.query.callers);
      }
    }
  }
  if (rest > 0) {
    output +=
        fmt::format("\n--show-all adds {} that cost{} less.\n",
                    rest == 1 ? "1 line" : fmt::format("{} lines", rest), rest == 1 ? "s" : "");
  }
  return output;
}

}  // namespace hotline::text::c2c
