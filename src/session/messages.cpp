#include "session/messages.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/file.h"
#include "base/printable.h"
#include "base/window_size.h"

namespace hotline::session {
namespace {

constexpr std::chrono::milliseconds progress_delay{500};
constexpr std::chrono::milliseconds progress_interval{100};

// Replaces the line that the cursor is on. One that wrapped could not be erased.
void draw_progress_line(const std::string& text) {
  const WindowSize window = window_size_of(STDERR_FILENO).value_or(WindowSize());
  const std::string line = printable(text);
  const std::string output = fmt::format("\r{}\033[K", clip_to_width(line, window.columns - 1));
  std::ignore = write_all(STDERR_FILENO, bytes_of(output));
}

bool runs_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground >= 0 && foreground != getpgrp();
}

void paint_progress(const std::stop_token& stop, const std::function<std::string()>& status) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  const auto pause = [&](std::chrono::milliseconds time) {
    return !never.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };
  if (!pause(progress_delay - progress_interval)) return;
  bool drawn = false;
  for (std::string previous = status(); pause(progress_interval);) {
    const std::string current = status();
    if (std::exchange(previous, current) == current || runs_in_background()) continue;
    draw_progress_line("hotline: " + current);
    drawn = true;
  }
  if (drawn) draw_progress_line("");
}

}  // namespace

void tell(std::string_view message) {
  const std::string line = fmt::format("hotline: {}\n", printable(message));
  // There is nowhere left to report a failure.
  std::ignore = write_all(STDERR_FILENO, bytes_of(line));
}

void tell(const Notice& notice) {
  tell(notice.severity == Severity::warning ? "warning: " + notice.text : notice.text);
}

void tell(const Notices& notices, bool verbose) {
  for (const Notice& notice : notices.list(verbose)) tell(notice);
}

void tell_unless_quiet(const Notices& notices, bool quiet, bool verbose) {
  for (const Notice& notice : notices.list(verbose)) {
    if (!quiet || notice.severity == Severity::warning) tell(notice);
  }
}

Progress::Progress(std::function<std::string()> status) {
  if (isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint_progress, std::move(status));
}

Progress::Progress(const std::string& activity)
    : Progress([activity, start = std::chrono::steady_clock::now()] {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        return fmt::format("{}: {:.1f} s", activity, taken.count());
      }) {}

}  // namespace hotline::session
