#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "base/flat_map.h"
#include "profile/sample.h"

namespace hotline::session {

struct TriggerLevels {
  std::optional<double> cpu_percent;  // Of one CPU, over a second.
  std::optional<u64> stall;           // In nanoseconds. It needs a wall-clock run.
};

// Watches a live run for the start of trouble. Trouble that lasts fires once.
class Triggers final : public profile::SampleSink {
 public:
  // `run` must have a timer, and outlive it.
  Triggers(const records::RunDescription& run, TriggerLevels levels,
           std::function<void(std::string reason)> fire)
      : timer_(*run.timer()), levels_(levels), fire_(std::move(fire)) {}

  void on_sample(const profile::Sample& sample) override;
  void on_record(const records::SideBand& record) override;

 private:
  struct CpuTime {
    u64 time = 0;
    u64 amount = 0;
  };
  struct WatchedThread {
    u64 active_since = 0;  // It has had no long wait since then.
    u64 judged_wait = 0;   // When its latest long wait began.
  };

  void add_cpu_time(u64 time, u64 amount);
  void look_for_stall(const profile::Sample& sample);

  profile::MetricIndex timer_;
  TriggerLevels levels_;
  std::function<void(std::string)> fire_;
  std::deque<CpuTime> last_second_;
  u64 cpu_time_ = 0;
  bool is_busy_ = false;
  FlatMap<i32, WatchedThread> threads_;
};

}  // namespace hotline::session
