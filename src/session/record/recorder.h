#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/live_source.h"
#include "session/node_launch.h"
#include "session/pipeline.h"
#include "session/record/recording_sink.h"
#include "session/record/stop_on_signal.h"

namespace hotline::session {

struct RecorderSetup {
  capture::Request request;
  RecordingOptions recording;
  binary::SymbolOptions symbols;
  ingest::IngestOptions ingest;
  bool quiet = false;
  bool verbose = false;
};

// Samples, with no screen, until the target exits or the user interrupts.
class Recorder {
 public:
  // Opens the events, and then the file if there is one. Throws Error.
  Recorder(RecorderSetup setup, std::shared_ptr<Notices> notices);

  capture::LiveSource& source() { return source_; }
  const Pipeline& pipeline() const { return pipeline_; }

  // Feeds the file and `sinks` on this thread, and says what was written. Returns the command's
  // exit status, or 0. The notices are left for the caller to tell.
  int run(std::vector<profile::SampleSink*> sinks = {});

 private:
  RecorderSetup setup_;
  std::shared_ptr<Notices> notices_;
  NodeLaunch node_;
  capture::LiveSource source_;
  std::optional<StopOnSignal> interruption_;
  Pipeline pipeline_;
  std::optional<RecordingSink> file_;
};

}  // namespace hotline::session
