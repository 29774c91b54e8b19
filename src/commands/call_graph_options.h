#pragma once

#include <optional>
#include <string_view>

#include "analysis/calls/call_graph_style.h"
#include "analysis/calls/frame_names.h"
#include "capture/request.h"
#include "commands/options.h"
#include "ingest/ingest.h"

namespace hotline::commands {

// How stacks are taken.
class CallGraphRecording {
 public:
  // -g, --call-graph and --keep-stacks.
  void declare(Options& options);

  // As -g does.
  void enable() {
    if (!enabled()) call_graph_.mode = capture::CallGraphMode::dwarf;
  }
  // For capture::Request::call_graph.
  capture::CallGraph request() const;
  bool enabled() const { return call_graph_.mode != capture::CallGraphMode::none; }
  // Store the stack copies, not the chains unwound from them.
  bool keep_stacks() const { return keep_stacks_; }

 private:
  friend class LiveCallGraphs;

  void declare_enabling(Options& options);
  void declare_keeping(Options& options);
  // Takes the mode, and its size, off the front of `words`. False if they start with no mode.
  bool take_mode(std::span<const std::string_view>& words, bool takes_depth);

  capture::CallGraph call_graph_;
  bool has_size_ = false;
  bool keep_stacks_ = false;
};

// How stacks are shown.
class CallGraphViewing {
 public:
  // -g and -G, --children, and those of declare_frames().
  void declare(Options& options);
  // --inline and --max-stack.
  void declare_frames(Options& options);

  analysis::CallGraphStyle style() const;
  // -g was given.
  bool was_asked_for() const { return was_asked_for_; }
  // Where the samples have stacks at all.
  bool children() const { return children_; }
  analysis::Naming naming() const;
  ingest::IngestOptions ingest_options() const;

 private:
  friend class LiveCallGraphs;

  void declare_children(Options& options);
  void take_print_options(std::span<const std::string_view> words);

  analysis::CallGraphStyle style_;
  std::optional<analysis::CallOrder> order_;
  bool merges_stacks_ = false;  // Into trees. Otherwise each is listed, as it was recorded.
  bool was_asked_for_ = false;
  bool children_ = true;
  bool inlined_ = true;
  std::optional<size_t> max_stack_;
};

// Both at once, as `top` has them: its --call-graph takes a mode and then print options.
class LiveCallGraphs {
 public:
  void declare(Options& options);

  CallGraphRecording recording;
  CallGraphViewing viewing;
};

}  // namespace hotline::commands
