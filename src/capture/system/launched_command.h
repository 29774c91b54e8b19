#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <sys/resource.h>

#include "base/file.h"
#include "capture/request.h"

namespace hotline::capture {

// A child that waits just short of exec, so that events can be opened on it before its first
// instruction. It waits on a socket rather than stopped: if hotline dies, it sees that and exits.
class LaunchedCommand {
 public:
  // Throws Error if there is no such program.
  LaunchedCommand(std::vector<std::string> command, const CommandStreams& streams,
                  const rlimit& descriptor_limit);
  LaunchedCommand(const LaunchedCommand&) = delete;
  LaunchedCommand& operator=(const LaunchedCommand&) = delete;
  ~LaunchedCommand() { end(); }

  i32 pid() const { return pid_; }
  // Readable once it has exited.
  const Descriptor& exit_notifier() const { return exit_notifier_; }

  // Lets it run, the first time. Throws Error if exec fails.
  void release();

  // See LiveSource::end_command().
  std::optional<int> end();

 private:
  bool exits_within(std::chrono::milliseconds time) const;
  void send_signal(int number) const;

  std::string program_;
  bool shares_terminal_;
  i32 pid_ = 0;
  Descriptor gate_;
  Descriptor exit_notifier_;
  bool reaped_ = false;
  std::optional<int> status_;
};

}  // namespace hotline::capture
