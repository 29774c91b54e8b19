#pragma once

#include <string>
#include <thread>

#include "base/file.h"
#include "capture/request.h"

namespace hotline::session {

// Keeps a launched command off the terminal while a live view has it. The end of what the command
// writes is saved for afterwards. Streams that are not the terminal are passed on untouched.
class CommandOutput {
 public:
  CommandOutput();
  CommandOutput(const CommandOutput&) = delete;
  CommandOutput& operator=(const CommandOutput&) = delete;
  ~CommandOutput();

  capture::CommandStreams streams() const;

  // Writes what was saved to the terminal. Call it once the command has ended.
  void replay();

 private:
  void collect();
  void stop_collecting();

  Descriptor pipe_output_;
  Descriptor pipe_input_;
  Descriptor stop_;
  std::string tail_;
  bool dropped_ = false;
  std::thread collector_;
};

}  // namespace hotline::session
