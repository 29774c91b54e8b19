#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "profile/sample.h"

namespace hotline::session {

// One turn of the live loop, at which the view is due a snapshot.
struct Refresh {
  // The time since the counts last decayed. At the end, it is the length of the whole run.
  double seconds = 0;
  // The counts are cleared once they have been shown.
  bool clears = false;
  // The run ended so soon after a clearing that the view should keep the counts that it has.
  bool keeps_shown_counts = false;
  // Set at the last refresh: see LiveRun::Work::on_end.
  std::optional<std::string> ending;
};

// Drives every live view. Between batches, on the ingest thread, it has the counts shown and then
// decays them, so that the view follows the present. List it after the sinks that count.
class LiveLoop final : public profile::SampleSink {
 public:
  static constexpr double default_delay = 1;
  static constexpr double shortest_delay = 0.01;

  struct Steps {
    std::function<void(const Refresh&)> show;  // It must not wait for the screen.
    std::function<void(double factor)> decay;
  };

  LiveLoop(double delay_seconds, bool zeroing, Steps steps)
      : delay_(delay_seconds), zeroing_(zeroing), steps_(std::move(steps)) {}

  // Any thread. Zeroing clears the counts at each refresh, instead of decaying them.
  void set_delay(double seconds) { delay_ = seconds; }
  void set_zeroing(bool on) { zeroing_ = on; }
  bool is_zeroing() const { return zeroing_; }

  // The ingest thread.
  void on_sample(const profile::Sample& /*sample*/) override { ++samples_since_decay_; }
  void on_batch_end() override;
  void end(const std::string& why);

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  bool is_preview_due(Seconds elapsed) const;
  void show_and_decay(Clock::time_point now);

  std::atomic<double> delay_;
  std::atomic<bool> zeroing_;
  Steps steps_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point period_start_ = start_;
  Clock::time_point last_decay_ = start_;
  u64 samples_since_decay_ = 0;
  u64 samples_cleared_ = 0;  // By the last refresh.
  bool has_shown_ = false;
};

}  // namespace hotline::session
