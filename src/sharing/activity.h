#pragma once

#include <memory>
#include <vector>

#include "base/flat_map.h"
#include "profile/sample.h"

namespace hotline::sharing {

// Who has been running, and where, as far as samples tell.
class Activity {
 public:
  struct Runner {
    process::ThreadLabel label;
    std::weak_ptr<const process::Process> process;
    u64 last_tick = 0;
    u64 last_gap = 0;  // Between its last two ticks.
    i32 cpu = records::SampleId::unknown;
    u64 run_time = 0;  // These two are as in Access.
    u64 running_since = 0;
  };

  // Hardware samples come at no fixed rate, so only a change of CPU shows that a thread has paused.
  const Runner& note_memory_sample(const profile::Sample& sample);

  // With the timer, missed ticks show it too.
  const Runner& note_tick(const profile::Sample& sample);
  const Runner& note_hit(const profile::Sample& sample);

  // Whether another CPU was running at the last tick.
  bool in_parallel() const { return in_parallel_; }

  // Both are sorted by serial.
  std::vector<const Runner*> sampled_since(u64 time) const;
  std::vector<process::ThreadLabel> labels() const;

  size_t size() const { return runners_.size(); }
  void keep_only(const FlatSet<u32>& serials);

 private:
  Runner& runner_of(const profile::Sample& sample);
  Runner& ticking_runner_of(const profile::Sample& sample, u64 longest_gap);

  FlatMap<u32, Runner> runners_;  // By serial.
  i32 last_cpu_ = records::SampleId::unknown;
  u64 longest_pause_ = 0;  // That a thread can take unnoticed.
  u64 last_tick_ = 0;
  u64 last_tick_elsewhere_ = 0;
  bool in_parallel_ = false;
};

}  // namespace hotline::sharing
