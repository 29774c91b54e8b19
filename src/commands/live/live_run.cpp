#include "commands/live/live_run.h"

#include <exception>
#include <future>

#include <fmt/format.h>

#include "commands/sampling_options.h"

namespace hotline::commands {

LiveRun::LiveRun(capture::Request request, const binary::SymbolOptions& symbols,
                 std::shared_ptr<Notices> notices)
    : command_only_bounds_time_(names_a_target(request.target)),
      notices_(std::move(notices)),
      source_(with_streams(std::move(request)), *notices_),
      pipeline_(source_, symbols, notices_) {}

capture::Request LiveRun::with_streams(capture::Request request) const {
  request.streams = command_output_.streams();
  return request;
}

void LiveRun::run(const Work& work, const std::function<void()>& show) {
  source_.start();
  std::future<void> feeding = std::async(std::launch::async, [&] { feed(work); });
  std::exception_ptr view_failure;
  try {
    show();
  } catch (...) {
    view_failure = std::current_exception();
  }
  view_closed_ = true;
  source_.stop();
  feeding.wait();
  source_.end_command();
  command_output_.replay();
  feeding.get();
  if (view_failure) std::rethrow_exception(view_failure);
}

void LiveRun::feed(const Work& work) {
  try {
    pipeline_.run(work.sinks, work.options);
  } catch (const std::exception& failure) {
    work.on_end(fmt::format("sampling stopped: {}", failure.what()));
    throw;
  }
  const std::optional<int> status = source_.end_command();
  std::string why = status && command_only_bounds_time_ ? "the command" : "the target";
  why +=
      status.value_or(0) == 0 ? " has exited" : fmt::format(" has exited with status {}", *status);
  work.on_end(view_closed_ ? "" : why);
}

}  // namespace hotline::commands
