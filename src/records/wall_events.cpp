#include "records/wall_events.h"

#include <algorithm>

#include "base/string_tools.h"
#include "records/event_stacks.h"
#include "records/tracing_data.h"

namespace hotline::records {
namespace {

bool is_departure(const Event& event) {
  return (event.is_evidence && event.attr.type == PERF_TYPE_SOFTWARE && !event.is_dummy()) ||
         (event.name.starts_with("sched:sched_switch") && has_stacks(event));
}

bool is_waking(const Event& event) {
  return event.name.starts_with(WallEvents::waking_name) && has_stacks(event);
}

bool samples_running_threads(const Event& event) {
  return !event.is_derived && (event.is_clock() || event.is_cycles());
}

// Zero if the format is not at hand.
size_t offset_of_pid(const RunDescription& run, const Event& event) {
  const TracingData tracing(run.tracing_data);
  const TracepointFormat* format = tracing.find(event.attr.config);
  constexpr std::string_view field = " pid;\toffset:";
  const size_t found = format != nullptr ? format->text.find(field) : std::string_view::npos;
  if (found == std::string_view::npos) return 0;
  const std::string_view rest = format->text.substr(found + field.size());
  return parse_number<size_t>(rest.substr(0, rest.find(';'))).value_or(0);
}

}  // namespace

std::optional<WallEvents> wall_events_of(const RunDescription& run) {
  const auto first = [&](const auto& is_it) -> std::optional<EventIndex> {
    const auto found = std::ranges::find_if(run.events, is_it);
    return found == run.events.end() ? std::nullopt
                                     : std::optional<EventIndex>(found - run.events.begin());
  };
  const std::optional<EventIndex> wall = run.wall_clock();
  if (!wall) return std::nullopt;
  WallEvents events{*wall, first(&Event::is_waited_for)};
  events.is_stored = !run.live && !run.events[*wall].is_derived;
  if (events.is_stored) return events;
  events.running = first(samples_running_threads);
  events.sighting = first([](const Event& event) { return event.is_evidence && event.is_dummy(); });
  events.departure = first(is_departure);
  events.waking = first(is_waking);
  if (events.waking) events.woken_tid_offset = offset_of_pid(run, run.events[*events.waking]);
  return events;
}

void derive_wall_clock(RunDescription& run) {
  const auto has_switches = [](const Event& event) { return event.attr.context_switch != 0; };
  if (run.live || std::ranges::none_of(run.events, has_switches) ||
      std::ranges::none_of(run.events, is_departure)) {
    return;
  }
  Event derived{.name = std::string(Event::wall_clock_name), .is_derived = true};
  derived.attr.type = PERF_TYPE_SOFTWARE;
  derived.attr.config = PERF_COUNT_SW_CPU_CLOCK;
  derived.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                             PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                             (run.events.front().attr.sample_type & PERF_SAMPLE_CPU);
  run.events.push_back(derived);
  derived.name = Event::waited_for_name;
  if (std::ranges::any_of(run.events, is_waking)) run.events.push_back(derived);
}

}  // namespace hotline::records
