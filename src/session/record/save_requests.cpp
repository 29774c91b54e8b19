#include "session/record/save_requests.h"

#include <atomic>

#include "base/monotonic_time.h"
#include "base/units.h"

namespace hotline::session {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<bool> is_save_signalled = false;

}  // namespace

SaveRequests::SaveRequests() {
  struct sigaction action{};
  action.sa_handler = [](int) { is_save_signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR2, &action, &replaced_);
}

// A request that comes as the run ends must not kill hotline.
SaveRequests::~SaveRequests() {
  if (replaced_.sa_handler != SIG_DFL) sigaction(SIGUSR2, &replaced_, nullptr);
}

bool SaveRequests::take(capture::Gate* gate) {
  // A record arrives with the pass after the one that found it.
  constexpr u64 time_to_arrive = 150 * one_millisecond;
  const u64 now = monotonic_time();
  if (due_ == 0 &&
      (is_save_signalled.exchange(false) || (gate != nullptr && gate->take_snapshot_request()))) {
    due_ = now + time_to_arrive;
  }
  return due_ != 0 && now >= due_ && std::exchange(due_, 0) != 0;
}

}  // namespace hotline::session
