#include "session/sample_filter.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "profile/profile.h"

namespace hotline::session {
namespace {

void require_sample_field(const Input& input, u64 field, const char* what, const char* remedy) {
  for (const records::Event& event : input.description()->events) {
    if (event.is_dummy() || event.has(field)) continue;
    throw Error(fmt::format("the {} samples of {} have no {}", event.name, input.name(), what),
                remedy);
  }
}

void anchor_to_samples(TimeRanges& times, Input& input) {
  const records::RunDescription& run = *input.description();
  if (run.first_sample_time && run.last_sample_time) {
    return times.anchor(*run.first_sample_time, *run.last_sample_time);
  }
  if (!input.can_run_again()) {
    throw Error("--time cannot take a percentage of a pipe, whose end is not known",
                "give seconds, or save the recording to a file first");
  }
  profile::Profile profile(input.description(), input.modules(), {.callers = false});
  input.run({&profile}, {.callers = false});
  const profile::TimeRange span = profile.snapshot().spans.front();
  times.anchor(std::min(span.first, span.last), span.last);
}

}  // namespace

FilteredSink::FilteredSink(SampleFilter filter, Input& input,
                           std::vector<profile::SampleSink*> sinks)
    : SinkList(std::move(sinks)),
      filter_(std::move(filter)),
      cache_(*input.modules(), filter_.filter) {
  if (!filter_.filter.values_of(analysis::Field::cpu).empty()) {
    require_sample_field(input, PERF_SAMPLE_CPU, "CPU to filter by", "record with --sample-cpu");
  }
  if (!filter_.times.empty()) {
    require_sample_field(input, PERF_SAMPLE_TIME, "time to filter by", "leave out --time");
  }
  if (filter_.times.is_relative()) anchor_to_samples(filter_.times, input);
}

void FilteredSink::on_sample(const profile::Sample& sample) {
  const process::ThreadLabel& thread = sample.thread.label;
  if ((filter_.times.empty() || filter_.times.contains(sample.fields.time)) &&
      cache_.admits(thread.serial, thread, sample.labels) &&
      cache_.judge(sample.leaf()) == analysis::Admission::wanted) {
    SinkList::on_sample(sample);
  } else {
    ++dropped_;
  }
}

}  // namespace hotline::session
