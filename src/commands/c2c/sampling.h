#pragma once

#include <optional>

#include "base/notices.h"
#include "capture/memory_events.h"
#include "commands/call_graph_options.h"
#include "session/record/recorder.h"
#include "sharing/collector.h"

namespace hotline::commands::c2c {

// What to sample, and from which source.
class Sampling {
 public:
  // Whose meaning short options have: `record` has -u and -k for the privilege levels, `top` for a
  // user and a vmlinux.
  enum class Dialect { record, top };

  // `request` must outlive parsing.
  void declare(Options& options, capture::Request& request, Dialect dialect);

  // Chooses the source, and completes the setup for it. Throws Error if there is none.
  sharing::Source complete(session::RecorderSetup& setup, const std::vector<std::string>& command,
                           Notices& notices) const;

  bool wants_callers() const { return calls_.enabled(); }

 private:
  void ask_for_timer(capture::Request& request) const;

  std::optional<sharing::Source> source_;
  u32 load_latency_ = capture::MemoryEvents::default_load_latency;
  bool without_watchpoints_ = false;
  CallGraphRecording calls_;
};

// Has the source set watchpoints on the lines that the collector suspects, if it has any to set.
void watch_suspects(sharing::Collector& collector, capture::LiveSource& source);

}  // namespace hotline::commands::c2c
