#pragma once

#include <optional>
#include <string>

#include "analysis/diff/comparison.h"
#include "commands/annotation/annotation_options.h"
#include "session/sample_filter.h"

namespace hotline::commands {

struct DiffOptions {
  enum class Output { automatic, browser, text, json, html };

  Output output = Output::automatic;
  std::string output_path;
  analysis::DiffQuery query;
  // Cache lines are compared, and not code. By default, if the recordings were made for that.
  std::optional<bool> cache_lines;
  std::optional<double> least_percent;
  session::SampleFilter samples;
  AnnotationOptions annotation;
  binary::SymbolOptions symbols;
  bool merge_core_types = true;
  bool with_parked = false;
  bool no_redact = false;
  bool quiet = false;
  bool verbose = false;

  void declare(Options& options);
  // Once they are parsed: fills in the defaults that depend on others. Throws UsageError.
  void settle();

 private:
  void declare_output(Options& options);
  void declare_rows(Options& options);
  void take_sort_keys(std::string_view list);
  Output default_output() const;
};

}  // namespace hotline::commands
