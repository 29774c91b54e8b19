#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/request.h"
#include "commands/annotation/annotation_options.h"
#include "commands/call_graph_options.h"
#include "commands/list_options.h"
#include "session/live/live_loop.h"
#include "session/record/recording_sink.h"

namespace hotline::commands {

struct TopOptions {
  capture::Request request;
  LiveCallGraphs calls;
  ListOptions list;
  analysis::Filter states;
  AnnotationOptions annotation;
  binary::SymbolOptions symbols;
  session::RecordingOptions recording;

  std::optional<bool> plain;  // By default, unless there is a terminal.
  double delay = session::LiveLoop::default_delay;
  bool merge_core_types = true;
  bool zeroing = false;
  size_t rows = 0;
  std::optional<double> least_samples;
  bool hide_kernel = false;
  bool hide_user = false;
  std::string annotated_symbol;
  bool dump_symbols = false;
  bool verbose = false;

  void declare(Options& options);
  // After parsing: fills in what follows from the options together. Throws UsageError.
  void settle(const std::vector<std::string>& command);
};

}  // namespace hotline::commands
