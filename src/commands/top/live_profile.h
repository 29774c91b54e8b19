#pragma once

#include <atomic>
#include <chrono>

#include "commands/live/refresh_clock.h"
#include "profile/profile.h"

namespace hotline::commands {

// The counts behind `top`, which fade at each refresh so that the list follows the present.
class LiveProfile {
 public:
  LiveProfile(profile::Profile counts, bool zeroing)
      : counts_(std::move(counts)), zeroing_(zeroing) {}

  profile::SampleSink& sink() { return counts_; }
  bool is_pooling() const { return counts_.is_pooling(); }

  // The sink's thread. The last snapshot gives the rates of the whole run.
  profile::SharedSnapshot refresh(Refresh kind);

  // Any thread: clear the counts rather than fade them.
  void set_zeroing(bool on) { zeroing_ = on; }

 private:
  using Clock = std::chrono::steady_clock;

  profile::Profile counts_;
  std::atomic<bool> zeroing_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_refresh_ = start_;
  profile::Tally tally_at_last_refresh_;
  profile::SharedSnapshot last_cleared_;
};

}  // namespace hotline::commands
