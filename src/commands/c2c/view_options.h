#pragma once

#include <optional>

#include "analysis/c2c/report.h"
#include "commands/symbol_options.h"
#include "text/c2c/perf_tables.h"

namespace hotline::commands::c2c {

// How findings are analysed and shown.
struct ViewOptions {
  enum class Output { automatic, browser, text, text_and_tables, tables, totals, json };

  Output output = Output::automatic;
  analysis::c2c::Query query;
  text::c2c::TableStyle tables;
  bool double_lines = false;
  std::optional<double> fail_above;
  bool verbose = false;

  // Only `c2c report` has short names for these.
  void declare_analysis(Options& options, ShortNames short_names);
  void declare_output(Options& options);
  // -g with perf's print options.
  void declare_callers(Options& options);

  u32 line_size() const { return double_lines ? 2 * sharing::line_bytes : sharing::line_bytes; }
};

// Callees first, since every tree starts at the access.
constexpr analysis::CallGraphStyle default_callers{.order = analysis::CallOrder::callee};

}  // namespace hotline::commands::c2c
