#pragma once

#include <csignal>

#include "capture/gate.h"

namespace hotline::session {

// While it lives, SIGUSR2 asks for a file, as does `snapshot` on the control channel. There can be
// only one at a time.
class SaveRequests {
 public:
  SaveRequests();
  SaveRequests(const SaveRequests&) = delete;
  SaveRequests& operator=(const SaveRequests&) = delete;
  ~SaveRequests();

  // True once for each request, when the samples from before it have had time to arrive. `gate`
  // may be null.
  bool take(capture::Gate* gate);

 private:
  struct sigaction replaced_{};
  u64 due_ = 0;
};

}  // namespace hotline::session
