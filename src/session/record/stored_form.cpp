#include "session/record/stored_form.h"

#include <algorithm>

namespace hotline::session {
namespace {

records::RunDescription run_as_stored(records::RunDescription run,
                                      const RecordingOptions& options) {
  if (options.keep_stacks) return run;
  for (records::Event& event : run.events) {
    event = ingest::stored_event(event, options.keep_registers);
    if (event.is_helper())
      std::ranges::copy(event.ids, std::back_inserter(run.events[event.stream->main].ids));
    if (event.is_evidence) std::ranges::copy(event.ids, std::back_inserter(run.events[0].ids));
  }
  std::erase_if(run.events,
                [](const records::Event& event) { return event.is_helper() || event.is_evidence; });
  return run;
}

}  // namespace

StoredForm::StoredForm(const RecordingOptions& options, const Pipeline& pipeline)
    : keeps_stacks_(options.keep_stacks),
      run_(run_as_stored(*pipeline.description(), options)),
      chains_(pipeline.description()->events, options.keep_registers),
      woven_(pipeline.description()->events, *pipeline.modules()) {}

// Readers take the moment of the clock reference for the start of the run.
records::RunDescription StoredForm::run_from(u64 time) const {
  records::RunDescription run = run_;
  run.clock_reference = {CLOCK_MONOTONIC, time_of_day_at(time), time};
  return run;
}

Bytes StoredForm::records_for(const profile::Sample& sample) {
  return woven_.records_for(sample,
                            keeps_stacks_ ? chains_.as_sampled(sample) : chains_.record_of(sample));
}

}  // namespace hotline::session
