#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <sys/resource.h>

#include "base/file.h"
#include "capture/request.h"
#include "capture/system/program_file.h"
#include "capture/system/signal_witness.h"

namespace hotline::capture {

// A child that waits just short of exec, so that events can be opened on it before its first
// instruction. It waits on a socket rather than stopped: if hotline dies, it sees that and exits.
class LaunchedCommand {
 public:
  // Throws Error if there is no such program.
  LaunchedCommand(std::vector<std::string> command, std::vector<std::string> variables,
                  const CommandStreams& streams, const rlimit& descriptor_limit);
  LaunchedCommand(const LaunchedCommand&) = delete;
  LaunchedCommand& operator=(const LaunchedCommand&) = delete;
  ~LaunchedCommand() { end({}); }

  const ProgramFile& program() const { return program_; }
  i32 pid() const { return pid_; }
  // Readable once it has exited.
  const Descriptor& exit_notifier() const { return exit_notifier_; }

  // Lets it run, the first time. Throws Error if exec fails.
  void release();

  // See LiveSource::command_status() and TargetRun::end_command().
  std::optional<int> status();
  void end(const ShutdownWait& wait);
  // Once it has a status: of itself and the children that it waited for.
  const rusage& usage() const { return usage_; }

 private:
  bool has_been_told_to_end() const;
  std::vector<i32> family() const;
  void send_signal(int number) const;
  int reap();

  ProgramFile program_;
  bool shares_terminal_;
  bool starts_deaf_to_interrupts_;
  std::optional<SignalWitness> witness_;
  i32 pid_ = 0;
  Descriptor gate_;
  Descriptor exit_notifier_;
  bool reaped_ = false;
  std::optional<int> status_;
  rusage usage_{};
};

}  // namespace hotline::capture
