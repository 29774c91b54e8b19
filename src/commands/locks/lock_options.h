#pragma once

#include "commands/annotation/annotation_options.h"
#include "commands/options.h"
#include "session/live/live_loop.h"
#include "session/merge/merged_input.h"
#include "session/record/recorder.h"

namespace hotline::commands {

struct LockOptions {
  enum class Output { automatic, browser, text, json };

  session::RecorderSetup sampling;
  session::InputListOptions input;
  session::SampleFilter samples;
  AnnotationOptions annotation;
  Output output = Output::automatic;
  double delay = session::LiveLoop::default_delay;
  size_t most_locks = 10;
  bool with_parked = false;

  void declare(Options& options);
  // Once all are parsed. Throws UsageError.
  void settle(const std::vector<std::string>& command);

  bool is_live() const {
    return sampling.request.target.is_named() || !sampling.request.target.command.empty();
  }
  analysis::Filter threads() const;
};

}  // namespace hotline::commands
