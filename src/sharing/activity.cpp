#include "sharing/activity.h"

#include <algorithm>

namespace hotline::sharing {
namespace {

// One tick may go missing: those that land in the kernel are dropped without privileges.
u64 longest_pause(const records::SampleRecord& tick) { return tick.period * 5 / 2; }

}  // namespace

Activity::Runner& Activity::runner_of(const profile::Sample& sample) {
  const auto [entry, added] = runners_.try_emplace(sample.thread.label.serial);
  Runner& runner = entry->second;
  if (added) runner = {sample.thread.label, sample.thread.process};
  if (std::exchange(runner.cpu, sample.fields.cpu) != sample.fields.cpu) ++runner.stint;
  return runner;
}

const Activity::Runner& Activity::note_event(const profile::Sample& sample) {
  return runner_of(sample);
}

const Activity::Runner& Activity::note_tick(const profile::Sample& sample) {
  const records::SampleRecord& tick = sample.fields;
  if (std::exchange(last_cpu_, tick.cpu) != tick.cpu) last_tick_elsewhere_ = last_tick_;
  last_tick_ = tick.time;
  in_parallel_ = tick.time - last_tick_elsewhere_ <= longest_pause(tick);

  Runner& runner = runner_of(sample);
  if (tick.time - std::exchange(runner.last_tick, tick.time) > longest_pause(tick)) ++runner.stint;
  return runner;
}

std::vector<const Activity::Runner*> Activity::running_since(u64 time) const {
  std::vector<const Runner*> found;
  for (const auto& [serial, runner] : runners_) {
    if (runner.last_tick >= time) found.push_back(&runner);
  }
  std::ranges::sort(found, {}, [](const Runner* runner) { return runner->label.serial; });
  return found;
}

std::vector<process::ThreadLabel> Activity::labels() const {
  std::vector<process::ThreadLabel> labels;
  for (const Runner* runner : running_since(0)) labels.push_back(runner->label);
  return labels;
}

void Activity::keep_only(const FlatSet<u32>& serials) {
  erase_if(runners_, [&](const auto& entry) { return !serials.contains(entry.first); });
}

}  // namespace hotline::sharing
