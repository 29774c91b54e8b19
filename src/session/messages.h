#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "base/notices.h"

// All that a session says to the user itself. It goes to standard error.
namespace hotline::session {

// Writes "hotline: MESSAGE" to standard error, made printable.
void tell(std::string_view message);
void tell(const Notice& notice);
void tell(const Notices& notices, bool verbose);
// With `quiet`, only the warnings.
void tell_unless_quiet(const Notices& notices, bool quiet, bool verbose = false);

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

}  // namespace hotline::session
