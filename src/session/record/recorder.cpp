#include "session/record/recorder.h"

#include <fmt/format.h>
#include <unistd.h>

#include "session/few_samples.h"
#include "session/messages.h"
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
      node_(setup_.request.target, setup_.symbols, names_javascript(setup_), *notices_),
      source_(node_.applied_to(request_for_recording(setup_)), *notices_),
      interruption_(std::in_place, source_),
      pipeline_(source_, without_preloading(setup_.symbols), notices_) {
  if (!setup_.recording.path.empty()) {
    file_.emplace(setup_.recording, pipeline_, notices_, setup_.symbols);
  }
}

int Recorder::run(std::vector<profile::SampleSink*> sinks) {
  if (!setup_.quiet && setup_.request.target.command.empty() && isatty(STDERR_FILENO) != 0) {
    tell(fmt::format("sampling {}; press Ctrl-C to stop", source_.target_name()));
  }
  if (file_) sinks.push_back(&*file_);
  FewSamples few_samples(*pipeline_.description(), *notices_);
  sinks.push_back(&few_samples);
  RuntimeAdvice advice(*pipeline_.modules(), *notices_);
  sinks.push_back(&advice);
  node_.add_to(sinks);
  RunStart start(source_, file_ ? &file_->output() : nullptr);
  pipeline_.run(std::move(sinks), setup_.ingest);
  advice.update();
  if (!start.has_failed(*notices_)) few_samples.explain("the run");
  const std::string summary = file_ ? file_->finish() : "";
  file_.reset();
  interruption_->end_command();
  interruption_.reset();
  if (!summary.empty() && !setup_.quiet) tell(summary);
  return source_.command_status().value_or(0);
}

}  // namespace hotline::session
