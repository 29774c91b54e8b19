#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "capture/target_run.h"

namespace hotline::session {

// While it lives, Ctrl-C and SIGTERM are requests to stop. The first ends sampling in good order,
// as a hang-up does. The second kills a command that is slow to exit. The third ends hotline, in
// case it is stuck on a write. There can be only one at a time.
class StopOnSignal {
 public:
  explicit StopOnSignal(capture::TargetRun& source);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  // Calls end_command(), for a run that has failed.
  ~StopOnSignal();

  // Sampling has ended for another reason, such as a key. That stands for the first request.
  static void count_first_request();

  // Waits for the command's own shutdown, and says so if that takes a while.
  void end_command();

 private:
  capture::TargetRun& source_;
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace hotline::session
