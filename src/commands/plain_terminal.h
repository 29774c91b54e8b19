#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <termios.h>

#include "base/window_size.h"
#include "tui/background.h"
#include "tui/signal_watch.h"

namespace hotline::commands {

// Standard input and output for a live view without curses: single keys in, whole pages out.
// Either may be a pipe or a file, which gets no control codes.
class PlainTerminal final : public tui::EventLoop {
 public:
  explicit PlainTerminal(bool read_keys);
  PlainTerminal(const PlainTerminal&) = delete;
  PlainTerminal& operator=(const PlainTerminal&) = delete;
  ~PlainTerminal() override;

  // Nullopt unless standard output is a terminal.
  static std::optional<WindowSize> size();
  // On a terminal it replaces the last page, cut to fit. Elsewhere it follows a blank line.
  void show_page(std::string_view page);

  // Keys from a pipe or a file come all at once. Holding them while one takes effect gives each
  // its own page. A person's keys are never held.
  void hold_scripted_keys(bool held) { holds_keys_ = held && !saved_modes_; }
  // Background jobs then give way to sampling.
  void set_sampling_heavy(bool heavy) { is_sampling_heavy_ = heavy; }

  // Until quit(), or a signal that asks for the same.
  void run(const std::function<void(char)>& on_key, const std::function<void()>& redraw);
  void quit() { running_ = false; }

 private:
  bool is_sampling_heavy() const override { return is_sampling_heavy_; }
  void take_keyboard() const;
  void release_keyboard() const;
  void on_signal(int number, const std::function<void()>& redraw);

  tui::SignalWatch signals_;
  std::optional<termios> saved_modes_;
  bool read_keys_;
  bool holds_keys_ = false;
  bool is_sampling_heavy_ = false;
  bool running_ = true;
  bool has_shown_ = false;
};

}  // namespace hotline::commands
