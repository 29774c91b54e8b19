#pragma once

#include <memory>

#include "commands/options.h"
#include "session/sample_history.h"
#include "tui/annotation/session.h"

namespace hotline::commands {

// --source-map, --prefix and --prefix-strip.
void declare_source_path_options(Options& options, analysis::SourcePaths& sources);

// The options of every command that can annotate.
struct AnnotationOptions {
  analysis::AnnotatorOptions annotator;
  text::ListingStyle style;
  bool as_sampled = false;  // It holds for all the views of a command.

  // --source, --asm-raw, -M, --percent-type, --prefix, --prefix-strip and --source-map, in a
  // section of their own.
  void declare(Options& options);

  // For tui::AnnotationView. Without a history, the `r` key has no samples to offer.
  std::shared_ptr<tui::AnnotationSession> session(
      std::shared_ptr<session::SampleHistory> history = {}) const;
};

}  // namespace hotline::commands
