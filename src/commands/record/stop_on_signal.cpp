#include "commands/record/stop_on_signal.h"

#include <atomic>

namespace hotline::commands {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<capture::LiveSource*> source_to_stop = nullptr;
std::atomic<int> stop_signals_seen = 0;

void stop_sampling(int number) {
  if (capture::LiveSource* source = source_to_stop) source->stop();
  // One hang-up arrives several times: from the shell, the kernel and sudo.
  if (number == SIGHUP || ++stop_signals_seen < 3) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

StopOnSignal::StopOnSignal(capture::LiveSource& source) {
  source_to_stop = &source;
  stop_signals_seen = 0;
  struct sigaction action{};
  action.sa_handler = stop_sampling;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction previous{};
    sigaction(number, nullptr, &previous);
    // nohup is obeyed. A script's background job ignores SIGINT, yet is told to stop with it.
    if (number == SIGHUP && previous.sa_handler == SIG_IGN) continue;
    sigaction(number, &action, nullptr);
    replaced_.emplace_back(number, previous);
  }
}

StopOnSignal::~StopOnSignal() {
  for (const auto& [number, action] : replaced_) sigaction(number, &action, nullptr);
  source_to_stop = nullptr;
}

}  // namespace hotline::commands
