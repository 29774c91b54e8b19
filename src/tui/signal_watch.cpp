#include "tui/signal_watch.h"

#include <atomic>
#include <cerrno>
#include <tuple>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

namespace hotline::tui {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<int> signal_queue = -1;
std::atomic<const TerminalRescue*> crash_rescue = nullptr;

void queue_signal(int number) {
  const int saved_errno = errno;
  const auto byte = static_cast<u8>(number);
  std::ignore = write(signal_queue, &byte, 1);
  errno = saved_errno;
}

void rescue_terminal_and_die(int number) {
  if (const TerminalRescue* rescue = crash_rescue.exchange(nullptr)) {
    std::ignore = write(rescue->descriptor, rescue->sequence.data(), rescue->sequence.size());
    tcsetattr(rescue->descriptor, TCSANOW, &rescue->modes);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

struct sigaction action_of(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action;
}

struct sigaction replace_action(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction previous{};
  sigaction(number, &action, &previous);
  return previous;
}

}  // namespace

SignalWatch::SignalWatch() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
    throw Error("cannot start the terminal interface: " + errno_text(errno));
  }
  queue_output_ = Descriptor(ends[0]);
  queue_input_ = Descriptor(ends[1]);
  signal_queue = queue_input_.get();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH}) {
    if (action_of(number).sa_handler == SIG_IGN) continue;
    replaced_.emplace_back(number, replace_action(number, queue_signal));
  }
}

SignalWatch::~SignalWatch() {
  for (const auto& [number, action] : replaced_) sigaction(number, &action, nullptr);
  crash_rescue = nullptr;
  signal_queue = -1;
}

void SignalWatch::rescue_on_crash(TerminalRescue rescue) {
  rescue_ = std::move(rescue);
  crash_rescue = &rescue_;
  for (const int number : {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS,
                           SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    if (action_of(number).sa_handler != SIG_DFL) continue;
    replaced_.emplace_back(number, replace_action(number, rescue_terminal_and_die));
  }
}

std::optional<int> SignalWatch::next() {
  u8 number = 0;
  if (read(queue_output_.get(), &number, 1) != 1) return std::nullopt;
  return number;
}

void SignalWatch::stop_process() {
  const struct sigaction ours = replace_action(SIGTSTP, SIG_DFL);
  std::raise(SIGTSTP);
  sigaction(SIGTSTP, &ours, nullptr);
}

}  // namespace hotline::tui
