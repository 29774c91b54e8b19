#include "session/record/recorder.h"

#include <fmt/format.h>
#include <unistd.h>

#include "session/few_samples.h"
#include "session/messages.h"
#include "session/record/gated_sinks.h"
#include "session/record/loss_notices.h"
#include "session/record/run_start.h"
#include "session/runtime_advice.h"

namespace hotline::session {
namespace {

capture::Request request_for_recording(const RecorderSetup& setup) {
  capture::Request request = setup.request;
  if (setup.recording.path == "-") request.streams.output = STDERR_FILENO;
  // Other unwinders find a file's headers through the mapping of its start, which is not code.
  if (setup.recording.keep_stacks) request.fields.data_mappings = true;
  return request;
}

// A recording's JIT names are kept in the cache.
bool names_javascript(const RecorderSetup& setup) {
  return setup.symbols.runtimes && !setup.recording.skip_cache;
}

// Listing the kernel's names would take a tenth of a second from the target.
binary::SymbolOptions without_preloading(binary::SymbolOptions symbols) {
  symbols.preload_kernel = false;
  return symbols;
}

}  // namespace

Recorder::Recorder(RecorderSetup setup, std::shared_ptr<Notices> notices)
    : setup_(std::move(setup)),
      notices_(std::move(notices)),
      save_requests_(setup_.recording.makes_many_files()
                         ? std::optional<SaveRequests>(std::in_place)
                         : std::nullopt),
      node_(setup_.request.target, setup_.symbols, names_javascript(setup_), *notices_),
      source_(node_.applied_to(request_for_recording(setup_)), *notices_),
      interruption_(std::in_place, source_),
      pipeline_(source_, without_preloading(setup_.symbols), notices_) {
  if (setup_.recording.window) {
    flight_.emplace(controlled_options(), pipeline_, notices_, setup_.symbols);
  } else if (!setup_.recording.path.empty()) {
    file_.emplace(controlled_options(), pipeline_, notices_, setup_.symbols);
  }
  setup_.ingest.retires_modules = setup_.is_always_on;
}

RecordingOptions Recorder::controlled_options() {
  RecordingOptions options = setup_.recording;
  options.controls.take_request = [this] { return save_requests_->take(source_.gate()); };
  options.controls.stop = [this] { source_.stop(); };
  if (setup_.quiet) options.controls.announce = [](const std::string& /*news*/) {};
  return options;
}

int Recorder::run(std::vector<profile::SampleSink*> sinks) {
  if (!setup_.quiet && setup_.request.target.command.empty() && isatty(STDERR_FILENO) != 0) {
    tell(fmt::format("sampling {}; press Ctrl-C to stop", source_.target_name()));
  }
  const std::string summary = sample(std::move(sinks));
  file_.reset();
  flight_.reset();
  interruption_->end_command();
  interruption_.reset();
  if (!summary.empty() && !setup_.quiet) tell(summary);
  return source_.command_status().value_or(0);
}

std::string Recorder::sample(std::vector<profile::SampleSink*> sinks) {
  if (file_) sinks.push_back(&*file_);
  if (flight_) sinks.push_back(&*flight_);
  std::optional<Triggers> triggers;
  if (setup_.triggers.cpu_percent || setup_.triggers.stall) {
    sinks.push_back(&triggers.emplace(*pipeline_.description(), setup_.triggers,
                                      std::bind_front(&FlightRecorder::trigger, &*flight_)));
  }
  // A file sees to this itself.
  LossNotices losses;
  if (!file_ && setup_.is_always_on) sinks.push_back(&losses);
  // It remembers every thread, and what runs for long is expected to idle.
  FewSamples few_samples(*pipeline_.description(), *notices_);
  if (!setup_.is_always_on) sinks.push_back(&few_samples);
  RuntimeAdvice advice(*pipeline_.modules(), *notices_);
  sinks.push_back(&advice);
  node_.add_to(sinks);
  std::optional<GatedSinks> gated;
  if (source_.gate() != nullptr) sinks = {&gated.emplace(*source_.gate(), sinks)};

  RunStart start(source_, file_ ? &file_->output() : nullptr);
  pipeline_.run(std::move(sinks), setup_.ingest);
  advice.update();
  losses.report(*notices_);
  const bool has_failed = start.has_failed(*notices_);
  if (!has_failed && !setup_.is_always_on) few_samples.explain("the run");
  return file_ ? file_->finish() : flight_ && !has_failed ? flight_->finish() : "";
}

}  // namespace hotline::session
