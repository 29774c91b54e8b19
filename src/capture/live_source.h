#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/notices.h"
#include "capture/request.h"
#include "capture/target_run.h"
#include "records/record_source.h"

namespace hotline::capture {

class Gate;
class Watchpoints;

// Samples this machine. The first records describe the kernel and the processes that were already
// running. The source ends when the target or the launched command exits, or after stop().
class LiveSource : public records::RecordSource, public TargetRun {
 public:
  // Opens the events and starts sampling, but holds a command back until start(). Throws Error.
  // `notices` must outlive it, and so must the calling thread: a command ends with that thread.
  LiveSource(const Request& asked, Notices& notices);
  // Ends a command that still runs, as end_command() does.
  ~LiveSource() override;

  // Lets the command run; the first next_batch() does so if nobody has. Throws Error.
  void start();

  const records::RunDescription& description() const override;
  std::optional<records::Batch> next_batch() override;
  void adapt_to(records::StackDepth depth) override;

  void stop() override;

  // "pid 4711 (nginx)", "whole system", "user ada", "make -j8".
  const std::string& target_name() const;
  size_t cpu_count() const;

  // The command's exit status, or 128 plus the signal that ended it. There is none while it runs,
  // or if hotline had to end it.
  std::optional<int> command_status();
  // If that status says that the command never got to its work: why. Ask only after a short run.
  std::optional<std::string> why_command_failed_to_start();

  void end_command(const ShutdownWait& wait) override;

  // Null unless the request has gating. Samples from when it was closed are to be left out.
  Gate* gate();
  // Null unless the request asked for them and this machine has them.
  Watchpoints* watchpoints();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hotline::capture
