#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "capture/live_source.h"

namespace hotline::commands {

// While it lives, Ctrl-C, SIGTERM and a hang-up end sampling in good order. The third of the
// first two ends the program, in case it is stuck on a write. There can be only one at a time.
class StopOnSignal {
 public:
  explicit StopOnSignal(capture::LiveSource& source);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

 private:
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace hotline::commands
