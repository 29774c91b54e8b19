#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>

#include "tui/canvas.h"
#include "tui/key.h"
#include "tui/signal_watch.h"

struct screen;

namespace hotline::tui {

// The controlling terminal in full-screen mode, for as long as this lives. It is reached through
// /dev/tty, because standard input may be a recording.
class Terminal {
 public:
  // Throws Error if there is none, or it cannot move its cursor.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  Grid blank_grid() const;
  void show(const Grid& grid) const;

  // Never waits.
  std::optional<Key> read_key();
  // Where the last click or drag was.
  Point pointer() const { return pointer_; }

  // Sleeps until there is a key, a signal, or something to read from `descriptor`. Resizing and
  // Ctrl-Z are dealt with here, so draw again afterwards.
  void wait(int descriptor, std::optional<std::chrono::milliseconds> timeout);

  // The signal that asked the program to end, or 0.
  int ending_signal() const { return ending_signal_; }

  // The next show() sets the terminal up anew, whatever another program has done to it.
  void repaint();

 private:
  void handle_signals();
  bool is_in_background() const;
  void give_back() const;
  void report_mouse(bool wanted) const;
  std::optional<Key> mouse_key(std::string_view sequence);
  void resume() const;
  void follow_size() const;
  void draw_cell(const Cell& cell) const;
  void apply(Style style) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> device_;
  SignalWatch signals_;
  screen* screen_ = nullptr;
  bool colours_ = false;
  bool utf8_ = false;
  bool has_mouse_ = false;
  mutable bool is_mouse_reported_ = false;
  Point pointer_;
  int ending_signal_ = 0;
};

}  // namespace hotline::tui
