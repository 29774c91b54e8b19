#pragma once

#include "capture/request.h"

namespace hotline::capture {

// A run that samples or counts a target, and may have launched it.
class TargetRun {
 public:
  virtual ~TargetRun() = default;

  // Any thread, or a signal handler. What has been measured so far is still delivered.
  virtual void stop() = 0;

  // Once the run has ended. A command that still runs gets SIGTERM with its children, unless it
  // has had the signal that stopped hotline. Then this waits for as long as it takes to exit.
  virtual void end_command(const ShutdownWait& wait) = 0;
};

}  // namespace hotline::capture
