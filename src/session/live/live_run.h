#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "capture/live_source.h"
#include "session/live/command_output.h"
#include "session/node_launch.h"
#include "session/pipeline.h"
#include "session/record/run_start.h"
#include "session/record/stop_on_signal.h"

namespace hotline::session {

// Sampling for a live view: the pipeline runs on a thread of its own, and leaves the caller's to
// the screen.
class LiveRun {
 public:
  // Opens the events. Throws Error.
  LiveRun(capture::Request request, const binary::SymbolOptions& symbols,
          std::shared_ptr<Notices> notices, bool merge_core_types = true);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun() { end_command(); }

  capture::LiveSource& source() { return source_; }
  const Pipeline& pipeline() const { return pipeline_; }

  struct Work {
    std::vector<profile::SampleSink*> sinks;
    ingest::IngestOptions options;
    // On the sinks' thread, after their last record. `why` is for the user: "the target has
    // exited", or what failed. It is empty if the view closed first.
    std::function<void(const std::string& why)> on_end;
    perfdata::OutputFile* file = nullptr;  // Where one of the sinks saves the run.
  };

  // Starts the command and feeds the sinks for as long as `show` runs. A failure of the pipeline is
  // thrown only then.
  void run(const Work& work, const std::function<void()>& show);

  // Once the view has given the terminal back: ends the command, and passes on its saved output.
  void end_command();

 private:
  capture::Request with_streams(capture::Request request) const;
  void feed(const Work& work, RunStart& start);

  bool command_only_bounds_time_;
  CommandOutput command_output_;
  std::shared_ptr<Notices> notices_;
  NodeLaunch node_;
  capture::LiveSource source_;
  // A view takes the signals while it is open. This has them before and after.
  std::optional<StopOnSignal> interruption_;
  Pipeline pipeline_;
  std::atomic<bool> view_closed_ = false;
};

}  // namespace hotline::session
