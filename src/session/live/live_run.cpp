#include "session/live/live_run.h"

#include <exception>
#include <future>

#include <fmt/format.h>

#include "base/error.h"
#include "session/few_samples.h"
#include "session/runtime_advice.h"

namespace hotline::session {

LiveRun::LiveRun(capture::Request request, const binary::SymbolOptions& symbols,
                 std::shared_ptr<Notices> notices, bool merge_core_types)
    : command_only_bounds_time_(request.target.is_named()),
      notices_(std::move(notices)),
      node_(request.target, symbols, symbols.runtimes, *notices_),
      source_(node_.applied_to(with_streams(std::move(request))), *notices_),
      interruption_(std::in_place, source_),
      pipeline_(source_, symbols, notices_, merge_core_types) {}

capture::Request LiveRun::with_streams(capture::Request request) const {
  request.streams = command_output_.streams();
  return request;
}

void LiveRun::run(const Work& work, const std::function<void()>& show) {
  RunStart start(source_, work.file);
  std::future<void> feeding = std::async(std::launch::async, [&] { feed(work, start); });
  std::exception_ptr view_failure;
  bool view_is_broken = false;
  try {
    show();
  } catch (const Error&) {
    view_is_broken = true;
    view_failure = std::current_exception();
  } catch (...) {
    view_failure = std::current_exception();
  }
  view_closed_ = true;
  StopOnSignal::count_first_request();
  source_.stop();
  feeding.wait();
  if (view_is_broken && work.file != nullptr) work.file->abandon();
  feeding.get();
  if (view_failure) std::rethrow_exception(view_failure);
}

void LiveRun::end_command() {
  if (!interruption_) return;
  interruption_.reset();
  command_output_.replay();
}

void LiveRun::feed(const Work& work, RunStart& start) {
  FewSamples few_samples(*pipeline_.description(), *notices_);
  std::vector<profile::SampleSink*> sinks{&few_samples};
  sinks.insert(sinks.end(), work.sinks.begin(), work.sinks.end());
  RuntimeAdvice advice(*pipeline_.modules(), *notices_);
  sinks.push_back(&advice);
  node_.add_to(sinks);
  try {
    pipeline_.run(std::move(sinks), work.options);
  } catch (const std::exception& failure) {
    work.on_end(fmt::format("sampling stopped: {}", failure.what()));
    throw;
  }
  advice.update();
  if (!view_closed_ && !start.has_failed(*notices_)) few_samples.explain("the run");
  const std::optional<int> status = source_.command_status();
  std::string why = status && command_only_bounds_time_ ? "the command" : "the target";
  why +=
      status.value_or(0) == 0 ? " has exited" : fmt::format(" has exited with status {}", *status);
  work.on_end(view_closed_ ? "" : why);
}

}  // namespace hotline::session
