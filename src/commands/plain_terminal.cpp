#include "commands/plain_terminal.h"

#include <array>
#include <string>

#include <poll.h>
#include <unistd.h>

#include "base/string_tools.h"
#include "commands/console.h"

namespace hotline::commands {
namespace {

constexpr std::string_view clear_screen = "\x1b[H\x1b[2J";
constexpr std::string_view stop_wrapping = "\x1b[?7l";
constexpr std::string_view resume_wrapping = "\x1b[?7h";

// A job in the background that touches the keyboard is stopped.
bool is_background_job() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

PlainTerminal::PlainTerminal(bool read_keys) : read_keys_(read_keys && !is_background_job()) {
  termios modes{};
  if (!read_keys_ || tcgetattr(STDIN_FILENO, &modes) != 0) return;
  saved_modes_ = modes;
  signals_.rescue_on_crash({STDIN_FILENO, modes, ""});
  take_keyboard();
}

PlainTerminal::~PlainTerminal() { release_keyboard(); }

void PlainTerminal::take_keyboard() const {
  if (!saved_modes_) return;
  termios modes = *saved_modes_;
  modes.c_lflag &= ~(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void PlainTerminal::release_keyboard() const {
  if (saved_modes_) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_modes_);
}

std::optional<WindowSize> PlainTerminal::size() {
  if (isatty(STDOUT_FILENO) == 0) return std::nullopt;
  return window_size_of(STDOUT_FILENO).value_or(WindowSize());
}

void PlainTerminal::show_page(std::string_view page) {
  const std::optional<WindowSize> window = size();
  std::string text;
  if (window) {
    std::string_view rest = page;
    for (size_t row = 1; row < window->rows; ++row) take_line(rest);
    page.remove_suffix(rest.size());
    text.append(clear_screen).append(stop_wrapping).append(page).append(resume_wrapping);
  } else {
    text.append(has_shown_ ? "\n" : "").append(page);
  }
  has_shown_ = true;
  print(text);
}

void PlainTerminal::run(const std::function<void(char)>& on_key,
                        const std::function<void()>& redraw) {
  while (running_) {
    std::array<pollfd, 3> waits{{{read_keys_ && !holds_keys_ ? STDIN_FILENO : -1, POLLIN},
                                 {signals_.descriptor(), POLLIN},
                                 {mailbox_->descriptor(), POLLIN}}};
    if (poll(waits.data(), waits.size(), -1) <= 0) continue;
    while (const std::optional<int> number = signals_.next()) on_signal(*number, redraw);
    for (const tui::Mailbox::Task& task : mailbox_->take()) task();
    if (waits[0].revents == 0 || !running_) continue;
    char key = 0;
    read_keys_ = read(STDIN_FILENO, &key, 1) == 1;
    if (read_keys_) on_key(key);
  }
}

void PlainTerminal::on_signal(int number, const std::function<void()>& redraw) {
  if (number == SIGTSTP) {
    release_keyboard();
    tui::SignalWatch::stop_process();
  } else if (number == SIGCONT || number == SIGWINCH) {
    take_keyboard();
    if (size()) redraw();
  } else {
    quit();
  }
}

}  // namespace hotline::commands
