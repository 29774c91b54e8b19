#include "session/sample_filter.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "profile/profile.h"

namespace hotline::session {
namespace {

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
      cache_(*input.modules(), filter_.filter),
      input_(input) {
  if (!filter_.filter.values_of(analysis::Field::cpu).empty()) {
    input.require_sample_field(PERF_SAMPLE_CPU, "CPU to filter by", "record with --sample-cpu");
  }
  if (!filter_.times.empty()) {
    input.require_sample_field(PERF_SAMPLE_TIME, "time to filter by", "leave out --time");
  }
  if (filter_.times.is_relative()) anchor_to_samples(filter_.times, input);
}

void FilteredSink::narrow(profile::Snapshot& snapshot) const {
  if (filter_.times.empty()) return;
  const profile::TimeRange whole{snapshot.start, snapshot.start + snapshot.elapsed};
  const profile::TimeRange hull = filter_.times.hull();
  snapshot.elapsed = filter_.times.length_within(whole);
  snapshot.start = std::max(hull.first, whole.first);
}

void FilteredSink::on_sample(const profile::Sample& sample) {
  const process::ThreadLabel& thread = sample.thread.label;
  const records::SampleRecord& fields = sample.fields;
  const bool is_stretch =
      !filter_.times.empty() && input_.description()->events[fields.event].has_states();
  const u64 period =
      is_stretch ? filter_.times.period_within(fields.time, fields.period) : fields.period;
  const bool is_in_time =
      is_stretch ? period > 0 : filter_.times.empty() || filter_.times.contains(fields.time);
  sampled_.extend_to(fields.time);
  has_any_in_time_ |= is_in_time;
  if (!is_in_time || !cache_.admits(thread.serial, thread, sample.labels) ||
      cache_.judge(sample.leaf()) != analysis::Admission::wanted) {
    ++dropped_;
  } else if (period == fields.period) {
    SinkList::on_sample(sample);
  } else {
    records::SampleRecord part = fields;
    part.period = period;
    part.time = std::min(part.time, filter_.times.hull().last);
    SinkList::on_sample({sample.record, part, sample.thread, sample.kernel, sample.stack,
                         sample.first_of_record, sample.metric, sample.labels, sample.truncation});
  }
}

void FilteredSink::on_batch_end() {
  constexpr std::string_view topic = "empty time range";
  if (has_any_in_time_ || sampled_.empty()) {
    input_.notices().withdraw(topic);
  } else {
    input_.notices().set(topic, Severity::warning,
                         fmt::format("--time selects no sample; those of {} are within --time {}",
                                     input_.name(), profile::time_option_text(sampled_)));
  }
  SinkList::on_batch_end();
}

}  // namespace hotline::session
