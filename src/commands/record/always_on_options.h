#pragma once

#include "commands/call_graph_options.h"
#include "commands/options.h"
#include "push/pusher.h"
#include "session/record/recorder.h"

namespace hotline::commands {

// The options of `record` for runs with no end in sight: rotation, the flight recorder and --push.
struct AlwaysOnOptions {
  push::ServerOptions server;
  push::PushOptions pushing;

  bool pushes() const { return !server.url.empty(); }

  // In sections of their own. `setup` must outlive parsing.
  void declare(Options& options, session::RecorderSetup& setup);

  // After parsing, in place of settle_call_graph(). Throws UsageError.
  void settle(session::RecorderSetup& setup, CallGraphRecording& calls);

 private:
  void check(const session::RecorderSetup& setup) const;
};

}  // namespace hotline::commands
