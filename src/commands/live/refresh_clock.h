#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "commands/options.h"
#include "profile/sample.h"

namespace hotline::commands {

enum class Refresh {
  preview,  // Soon after the start, so that the screen is not empty for a whole delay.
  regular,  // Counts fade after it.
  last,     // The source has ended.
};

// -d.
void declare_delay_option(Options& options, double& seconds);

// Calls back between batches, on the ingesting thread, when a live view is due for new data.
class RefreshClock final : public profile::SampleSink {
 public:
  static constexpr double default_delay = 1;
  static constexpr double shortest_delay = 0.01;

  RefreshClock(double delay_seconds, std::function<void(Refresh)> refresh)
      : delay_(delay_seconds), refresh_(std::move(refresh)) {}

  // Any thread.
  void set_delay(double seconds) { delay_ = seconds; }

  void on_sample(const profile::Sample& /*sample*/) override { ++samples_; }
  void on_batch_end() override;

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<double> delay_;
  std::function<void(Refresh)> refresh_;
  Clock::time_point period_start_ = Clock::now();
  u64 samples_ = 0;
  bool has_refreshed_ = false;
};

}  // namespace hotline::commands
