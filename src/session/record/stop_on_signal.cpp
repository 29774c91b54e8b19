#include "session/record/stop_on_signal.h"

#include <atomic>
#include <chrono>

#include <fmt/format.h>

#include "session/messages.h"

namespace hotline::session {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<capture::TargetRun*> source_to_stop = nullptr;
std::atomic<int> stop_requests = 0;
std::atomic<std::chrono::steady_clock::time_point> last_stop_request;

// One request may arrive several times: `timeout` signals hotline and then its group, and sudo
// passes on what the terminal has sent already.
void count_stop_request() {
  constexpr std::chrono::milliseconds longest_echo{250};
  const auto now = std::chrono::steady_clock::now();
  if (stop_requests != 0 && now - last_stop_request.load() < longest_echo) return;
  last_stop_request = now;
  ++stop_requests;
}

void stop_sampling(int number) {
  if (capture::TargetRun* source = source_to_stop) source->stop();
  // A hang-up is nobody's wish to kill anything.
  if (number == SIGHUP) return;
  count_stop_request();
  if (stop_requests < 3) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

StopOnSignal::StopOnSignal(capture::TargetRun& source) : source_(source) {
  source_to_stop = &source;
  stop_requests = 0;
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

void StopOnSignal::count_first_request() {
  if (stop_requests == 0) count_stop_request();
}

void StopOnSignal::end_command() {
  count_first_request();
  const auto announce = [](const std::string& process) {
    // From now on, a signal is an answer and no echo.
    last_stop_request = std::chrono::steady_clock::time_point();
    tell(fmt::format("waiting for {} to exit; press Ctrl-C to kill it", process));
  };
  const auto should_kill = [] {
    if (stop_requests < 2) return false;
    tell("killing the command, as asked");
    return true;
  };
  source_.end_command({announce, should_kill});
}

StopOnSignal::~StopOnSignal() {
  end_command();
  for (const auto& [number, action] : replaced_) sigaction(number, &action, nullptr);
  source_to_stop = nullptr;
}

}  // namespace hotline::session
