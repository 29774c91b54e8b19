#pragma once

#include <atomic>
#include <optional>

#include "capture/counting/counter_set.h"
#include "capture/gate.h"
#include "capture/system/launched_command.h"
#include "capture/target_run.h"

namespace hotline::capture {

// Counts a target's events. It takes no samples, and so has no rings and no threads.
class CountedRun final : public TargetRun {
 public:
  // Holds a command back until start(). `request` and `notices` must outlive it. Throws Error.
  CountedRun(const CountRequest& request, const rlimit& command_descriptor_limit, Notices& notices);

  const Scope& scope() const { return scope_; }
  const std::vector<CountedEvent>& events() const { return events_; }

  // Returns the time at which it began. Throws Error.
  u64 start();
  // False if the run ends first.
  bool wait_until(u64 time);
  // Of the time since the last call. A command's usage is known only if that is the whole run.
  records::Counts take();

  void stop() override;
  bool was_stopped() const { return was_stopped_; }
  void end_command(const ShutdownWait& wait) override;
  // As LiveSource has it.
  std::optional<int> command_status() { return command_ ? command_->status() : std::nullopt; }

 private:
  bool targets_have_exited() const;
  const rusage* whole_usage();
  records::Usage usage_until(u64 end);
  records::EventCount count_without_counter(const CountedEvent& event, const records::Usage& usage);

  const CountRequest& request_;
  Gate gate_;
  Scope scope_;
  std::vector<CountedEvent> events_;
  std::optional<LaunchedCommand> command_;
  std::optional<CounterSet> counters_;
  Descriptor stop_request_;
  std::atomic<bool> was_stopped_ = false;
  u64 start_ = 0;
  u64 last_taken_ = 0;
  std::optional<u64> end_;
  u64 switches_before_start_ = 0;
};

}  // namespace hotline::capture
