#pragma once

#include <functional>
#include <string>
#include <thread>

namespace hotline::commands {

// While it lives, and from half a second on, keeps a line of status on standard error, if that is
// a terminal. Print nothing to the terminal meanwhile.
class Progress {
 public:
  // `status` is called on another thread. Nothing is drawn while its answer stays the same, so a
  // program that waits for a pager leaves the pager's screen alone.
  explicit Progress(std::function<std::string()> status);

  // For work of unknown length: shows `activity` and the time taken.
  explicit Progress(const std::string& activity);

 private:
  std::jthread painter_;
};

}  // namespace hotline::commands
