#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <termios.h>

#include "tui/mailbox.h"
#include "tui/signal_watch.h"

namespace hotline::commands {

// Standard input and output for a live view without curses: single keys in, whole pages out.
// Either may be a pipe or a file, which gets no control codes.
class PlainTerminal {
 public:
  struct Size {
    size_t columns;
    size_t rows;
  };

  explicit PlainTerminal(bool read_keys);
  PlainTerminal(const PlainTerminal&) = delete;
  PlainTerminal& operator=(const PlainTerminal&) = delete;
  ~PlainTerminal();

  // Nullopt unless standard output is a terminal.
  static std::optional<Size> size();
  // On a terminal it replaces the last page, cut to fit. Elsewhere it follows a blank line.
  void show_page(std::string_view page);

  // Any thread: runs `task` inside run().
  void post(std::function<void()> task) { mailbox_.post(std::move(task)); }
  // The same, in place of a task on `topic` that has yet to run.
  void post_latest(std::type_index topic, std::function<void()> task) {
    mailbox_.post_latest(topic, std::move(task));
  }

  // Until quit(), or a signal that asks for the same.
  void run(const std::function<void(char)>& on_key, const std::function<void()>& redraw);
  void quit() { running_ = false; }

 private:
  void take_keyboard() const;
  void release_keyboard() const;
  void on_signal(int number, const std::function<void()>& redraw);

  tui::SignalWatch signals_;
  tui::Mailbox mailbox_;
  std::optional<termios> saved_modes_;
  bool read_keys_;
  bool running_ = true;
  bool has_shown_ = false;
};

}  // namespace hotline::commands
