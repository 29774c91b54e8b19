#include "session/merge/merged_description.h"

#include <algorithm>

#include <fmt/format.h>

#include "records/event_stacks.h"
#include "records/same_event.h"
#include "session/merge/likeness.h"

namespace hotline::session {
namespace {

using records::Event;
using records::RunDescription;

void keep_what_is_agreed(RunDescription& run, const RunDescription& other) {
  const auto keep_if_equal = [&](auto... fields) {
    ((run.*fields == other.*fields ? void() : void(run.*fields = {})), ...);
  };
  keep_if_equal(&RunDescription::purpose, &RunDescription::machine, &RunDescription::hostname,
                &RunDescription::os_release, &RunDescription::recorder_version,
                &RunDescription::cpu_description, &RunDescription::cpu_id,
                &RunDescription::cpus_online, &RunDescription::cpus_available,
                &RunDescription::total_memory_kb, &RunDescription::command_line,
                &RunDescription::tracing_data);
  run.numa_nodes = {};
  run.memory_ranges = {};
  run.clock_reference = {};
  run.first_sample_time = run.last_sample_time = {};
}

void add_sample_fields(Event& merged, const Event& event) {
  merged.attr.sample_type |= event.attr.sample_type;
  merged.attr.branch_sample_type |= event.attr.branch_sample_type;
}

// The default frequency differs a little from run to run.
bool has_same_rate(const Event& one, const Event& other) {
  const auto [low, high] = std::minmax({one.attr.sample_period, other.attr.sample_period});
  return one.attr.freq == other.attr.freq && high - low <= (one.attr.freq ? high / 20 : 0);
}

// Dummy events have no samples, so their numbers do not matter.
std::vector<records::EventIndex> numbers_in_first(const Input& input, const Input& first) {
  const RunDescription& run = *input.description();
  const auto sampled = [](const RunDescription& any) {
    return std::ranges::count_if(any.events, &Event::is_metric);
  };
  const auto matches = match_events(run, *first.description());
  const auto matched = std::ranges::count_if(matches, [](auto match) { return match.has_value(); });
  if (matched != sampled(run) || matched != sampled(*first.description())) {
    throw Error("cannot merge recordings of different events: " + events_of_both(first, input),
                "record them with the same -e, or read one at a time");
  }
  std::vector<records::EventIndex> numbers;
  for (size_t index = 0; index < matches.size(); ++index) {
    numbers.push_back(matches[run.events[index].counted_under.value_or(index)].value_or(0));
  }
  return numbers;
}

}  // namespace

MergedDescription describe_together(std::span<const std::unique_ptr<Input>> inputs,
                                    Notices& notices) {
  const Input& first = *inputs.front();
  MergedDescription merged{*first.description()};
  for (const std::unique_ptr<Input>& input : inputs) {
    const std::vector<Event>& events = input->description()->events;
    const auto& numbers = merged.event_numbers.emplace_back(numbers_in_first(*input, first));
    keep_what_is_agreed(merged.run, *input->description());
    for (size_t index = 0; index < events.size(); ++index) {
      if (events[index].is_dummy()) continue;
      Event& event = merged.run.events[numbers[index]];
      check_modes(first, event, *input, events[index], notices);
      add_sample_fields(event, events[index]);
      if (has_same_rate(event, events[index])) continue;
      notices.add(Severity::note,
                  "the recordings were sampled at different rates; shares allow for that, and "
                  "counts of samples do not");
    }
  }
  for (const std::unique_ptr<Input>& input : inputs) {
    if (std::ranges::any_of(merged.run.events, records::has_stacks) &&
        std::ranges::none_of(input->description()->events, records::has_stacks)) {
      notices.add(
          Severity::warning,
          fmt::format("{} has no call graphs, so its samples count for no caller", input->name()));
    }
  }
  return merged;
}

}  // namespace hotline::session
