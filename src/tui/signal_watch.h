#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <termios.h>

#include "base/file.h"

namespace hotline::tui {

// What it takes to give a terminal back without the help of ncurses.
struct TerminalRescue {
  int descriptor = -1;
  termios modes{};
  std::string sequence;
};

// Catches the signals that concern a full-screen program, on whichever thread they land. Those
// that can wait are queued for the screen's thread; those that kill at once, such as SIGSEGV,
// restore the terminal first. There can be only one at a time.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  void rescue_on_crash(TerminalRescue rescue);

  // Readable while a signal is queued.
  int descriptor() const { return queue_output_.get(); }
  std::optional<int> next();

  // Stops the process as Ctrl-Z would have, and returns when it is continued.
  static void stop_process();

 private:
  Descriptor queue_input_;
  Descriptor queue_output_;
  TerminalRescue rescue_;
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace hotline::tui
