#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/live_source.h"
#include "session/node_launch.h"
#include "session/pipeline.h"
#include "session/record/flight_recorder.h"
#include "session/record/recording_sink.h"
#include "session/record/save_requests.h"
#include "session/record/stop_on_signal.h"
#include "session/record/triggers.h"

namespace hotline::session {

struct RecorderSetup {
  capture::Request request;
  RecordingOptions recording;
  binary::SymbolOptions symbols;
  ingest::IngestOptions ingest;
  TriggerLevels triggers;     // For a flight recorder.
  bool is_always_on = false;  // It may run for weeks, so nothing may grow.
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
  RecordingOptions controlled_options();
  std::string sample(std::vector<profile::SampleSink*> sinks);

  RecorderSetup setup_;
  std::shared_ptr<Notices> notices_;
  std::optional<SaveRequests> save_requests_;
  NodeLaunch node_;
  capture::LiveSource source_;
  std::optional<StopOnSignal> interruption_;
  Pipeline pipeline_;
  std::optional<RecordingSink> file_;
  std::optional<FlightRecorder> flight_;
};

}  // namespace hotline::session
