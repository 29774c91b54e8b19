#pragma once

#include <optional>
#include <string>

#include "binary/module_table.h"
#include "commands/annotation/annotation_options.h"
#include "commands/call_graph_options.h"
#include "commands/list_options.h"
#include "session/merge/merged_input.h"
#include "text/hot_spot_table.h"

namespace hotline::commands {

struct ReportOptions {
  enum class Output { automatic, browser, table, json };

  session::InputListOptions input;
  binary::SymbolOptions symbols;
  session::SampleFilter samples;
  ListOptions list;
  CallGraphViewing calls;
  AnnotationOptions annotation;

  Output output = Output::automatic;
  text::TableStyle table;  // But for its columns.
  std::optional<bool> group;
  u64 time_quantum = profile::Detail().time_quantum;
  bool latency = false;
  bool hide_unresolved = false;
  bool no_branch_stack = false;
  bool header = false;
  bool header_only = false;
  bool statistics = false;
  bool quiet = false;
  bool verbose = false;

  void declare(Options& options);

 private:
  void declare_output(Options& options);
};

}  // namespace hotline::commands
