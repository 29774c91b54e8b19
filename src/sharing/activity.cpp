#include "sharing/activity.h"

#include <algorithm>
#include <utility>

namespace hotline::sharing {

Activity::Runner& Activity::runner_of(const profile::Sample& sample) {
  const auto [entry, added] = runners_.try_emplace(sample.thread.label.serial);
  Runner& runner = entry->second;
  if (added) runner = {sample.thread.label, sample.thread.process};
  if (std::exchange(runner.cpu, sample.fields.cpu) != sample.fields.cpu) {
    runner.running_since = sample.fields.time;
  }
  return runner;
}

Activity::Runner& Activity::ticking_runner_of(const profile::Sample& sample, u64 longest_gap) {
  Runner& runner = runner_of(sample);
  const u64 now = sample.fields.time;
  if (now - runner.last_tick > longest_gap) runner.running_since = now;
  return runner;
}

const Activity::Runner& Activity::note_memory_sample(const profile::Sample& sample) {
  Runner& runner = runner_of(sample);
  runner.run_time = sample.fields.time;
  return runner;
}

const Activity::Runner& Activity::note_tick(const profile::Sample& sample) {
  const records::SampleRecord& tick = sample.fields;
  // One tick may go missing: those that land in the kernel are dropped without privileges.
  longest_pause_ = tick.period * 5 / 4;
  const u64 longest_gap = tick.period + longest_pause_;
  if (std::exchange(last_cpu_, tick.cpu) != tick.cpu) last_tick_elsewhere_ = last_tick_;
  last_tick_ = tick.time;
  in_parallel_ = tick.time - last_tick_elsewhere_ <= longest_gap;

  Runner& runner = ticking_runner_of(sample, longest_gap);
  runner.last_gap = runner.last_tick != 0 ? tick.time - runner.last_tick : tick.period;
  runner.last_tick = tick.time;
  runner.run_time += tick.period;
  return runner;
}

const Activity::Runner& Activity::note_hit(const profile::Sample& sample) {
  // A hit has less leeway than a tick: the thread may have slept from its last tick until now.
  // But hotline may also have taken its CPU, to set the watchpoints.
  constexpr u64 time_to_set_watchpoints = 600'000;
  return ticking_runner_of(sample, std::max(longest_pause_, time_to_set_watchpoints));
}

std::vector<const Activity::Runner*> Activity::sampled_since(u64 time) const {
  std::vector<const Runner*> found;
  for (const auto& [serial, runner] : runners_) {
    if (runner.last_tick >= time) found.push_back(&runner);
  }
  std::ranges::sort(found, {}, [](const Runner* runner) { return runner->label.serial; });
  return found;
}

std::vector<process::ThreadLabel> Activity::labels() const {
  std::vector<process::ThreadLabel> labels;
  for (const Runner* runner : sampled_since(0)) labels.push_back(runner->label);
  return labels;
}

void Activity::keep_only(const FlatSet<u32>& serials) {
  erase_if(runners_, [&](const auto& entry) { return !serials.contains(entry.first); });
}

}  // namespace hotline::sharing
