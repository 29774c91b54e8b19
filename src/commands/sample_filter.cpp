#include "commands/sample_filter.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

namespace hotline::commands {
namespace {

void add_thread_ids(std::string_view text, std::vector<i32>& ids) {
  for (const std::string_view word : split(text, ',')) {
    const std::optional<i32> id = parse_number<i32>(word);
    if (!id) throw UsageError(fmt::format("'{}' is not an id", word), "give numbers, as in 12,34");
    ids.push_back(*id);
  }
}

void require_sample_field(const Input& input, u64 field, const char* what, const char* remedy) {
  for (const records::Event& event : input.description()->events) {
    if (event.is_dummy() || event.has(field)) continue;
    throw Error(fmt::format("the {} samples of {} have no {}", event.name, input.name(), what),
                remedy);
  }
}

struct SampleTimeSpan final : profile::SampleSink {
  u64 first = std::numeric_limits<u64>::max();
  u64 last = 0;

  void on_sample(const profile::Sample& sample) override {
    first = std::min(first, sample.fields.time);
    last = std::max(last, sample.fields.time);
  }
};

void anchor_to_samples(TimeRanges& times, Input& input) {
  const records::RunDescription& run = *input.description();
  if (run.first_sample_time && run.last_sample_time) {
    return times.anchor(*run.first_sample_time, *run.last_sample_time);
  }
  if (!input.can_run_again()) {
    throw Error("--time cannot take a percentage of a pipe, whose end is not known",
                "give seconds, or save the recording to a file first");
  }
  SampleTimeSpan span;
  input.run({&span}, {.callers = false});
  times.anchor(std::min(span.first, span.last), span.last);
}

}  // namespace

void SampleFilter::declare(Options& options) {
  options.value(
      "--time", "RANGES", [this](std::string_view text) { times = TimeRanges(text); },
      "Only samples in these times: START,STOP in seconds, 0%-10%, or 10%/2");
  options.value(
      "-C,--cpu", "CPUS",
      [this](std::string_view text) {
        const std::optional<std::vector<u32>> list = parse_cpu_list(text);
        if (!list) throw UsageError(fmt::format("'{}' is not a list of CPUs", text), "write 0-3,8");
        cpus = *list;
      },
      "Only samples on these CPUs, such as 0-3,8");
  options.value(
      "--pid", "PIDS", [this](std::string_view text) { add_thread_ids(text, pids); },
      "Only these processes");
  options.value(
      "--tid", "TIDS", [this](std::string_view text) { add_thread_ids(text, tids); },
      "Only these threads");
}

FilteredSink::FilteredSink(SampleFilter filter, Input& input, profile::SampleSink& next)
    : filter_(std::move(filter)), next_(next) {
  if (!filter_.cpus.empty()) {
    require_sample_field(input, PERF_SAMPLE_CPU, "CPU to filter by", "record with --sample-cpu");
  }
  if (!filter_.times.empty()) {
    require_sample_field(input, PERF_SAMPLE_TIME, "time to filter by", "leave out --time");
  }
  if (filter_.times.is_relative()) anchor_to_samples(filter_.times, input);
}

bool FilteredSink::admits(const records::SampleId& sample) const {
  const auto allows = [](const std::vector<i32>& ids, i32 id) {
    return ids.empty() || std::ranges::find(ids, id) != ids.end();
  };
  return (filter_.times.empty() || filter_.times.contains(sample.time)) &&
         (filter_.cpus.empty() ||
          std::ranges::binary_search(filter_.cpus, static_cast<u32>(sample.cpu))) &&
         allows(filter_.pids, sample.pid) && allows(filter_.tids, sample.tid);
}

void FilteredSink::on_sample(const profile::Sample& sample) {
  if (admits(sample.fields)) {
    next_.on_sample(sample);
  } else {
    ++dropped_;
  }
}

}  // namespace hotline::commands
