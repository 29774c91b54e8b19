#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/notices.h"
#include "capture/request.h"
#include "records/record_source.h"

namespace hotline::capture {

class Watchpoints;

// Samples this machine. The first records describe the kernel and the processes that were already
// running. The source ends when the target or the launched command exits, or after stop().
class LiveSource : public records::RecordSource {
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

  // Any thread, or a signal handler. What has been sampled so far is still delivered.
  void stop();

  // "pid 4711 (nginx)", "whole system", "user ada", "make -j8".
  const std::string& target_name() const;
  size_t cpu_count() const;

  // The command's exit status, or 128 plus the signal that ended it. There is none while it runs,
  // or if hotline had to end it.
  std::optional<int> command_status();
  // If that status says that the command never got to its work: why. Ask only after a short run.
  std::optional<std::string> why_command_failed_to_start();

  // Once the source has ended. A command that still runs gets SIGTERM with its children, unless it
  // has had the signal that stopped hotline. Then this waits for as long as it takes to exit.
  void end_command(const ShutdownWait& wait = {});

  // Null unless the request asked for them and this machine has them.
  Watchpoints* watchpoints();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hotline::capture
