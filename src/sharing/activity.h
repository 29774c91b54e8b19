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
    i32 cpu = records::SampleId::unknown;
    u32 stint = 0;  // See Access::stint.
  };

  // For a sample that comes at no fixed rate: only a change of CPU ends a stint.
  const Runner& note_event(const profile::Sample& sample);

  // For a timer sample: missed ticks end a stint too.
  const Runner& note_tick(const profile::Sample& sample);

  // Whether another CPU was running at the last tick.
  bool in_parallel() const { return in_parallel_; }

  // Both are sorted by serial.
  std::vector<const Runner*> running_since(u64 time) const;
  std::vector<process::ThreadLabel> labels() const;

  size_t size() const { return runners_.size(); }
  void keep_only(const FlatSet<u32>& serials);

 private:
  Runner& runner_of(const profile::Sample& sample);

  FlatMap<u32, Runner> runners_;  // By serial.
  i32 last_cpu_ = records::SampleId::unknown;
  u64 last_tick_ = 0;
  u64 last_tick_elsewhere_ = 0;
  bool in_parallel_ = false;
};

}  // namespace hotline::sharing
