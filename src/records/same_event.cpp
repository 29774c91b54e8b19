#include "records/same_event.h"

#include <algorithm>
#include <string_view>

namespace hotline::records {
namespace {

// "cpu/mem-loads,ldlat=30/" of "cpu/mem-loads,ldlat=30/P", and "sched:sched_switch" of itself.
std::string_view without_modifiers(std::string_view name) {
  const size_t last = name.find_last_not_of("ukhpPGHISDWeb");
  if (last == std::string_view::npos) return name;
  if (name[last] == ':') return name.substr(0, last);
  return name[last] == '/' ? name.substr(0, last + 1) : name;
}

// The numbers of these mean the same on every machine. Each kernel makes up those of tracepoints
// and of PMUs, and each CPU those of raw events.
bool is_generic_event(const Event& event) {
  return event.attr.type == PERF_TYPE_HARDWARE || event.attr.type == PERF_TYPE_SOFTWARE ||
         event.attr.type == PERF_TYPE_HW_CACHE;
}

// The upper half of a generic event's config names one type of core.
u64 config_of(const Event& event) {
  return event.merged_name.empty() ? event.attr.config : event.attr.config & PERF_HW_EVENT_MASK;
}

}  // namespace

bool is_same_event(const Event& one, const Event& other) {
  const perf_event_attr& left = one.attr;
  const perf_event_attr& right = other.attr;
  if ((left.exclude_user || right.exclude_user) && (left.exclude_kernel || right.exclude_kernel)) {
    return false;
  }
  if (one.has_states() || other.has_states()) return one.name == other.name;
  if (is_generic_event(one) && left.type == right.type && config_of(one) == config_of(other)) {
    return true;
  }
  return without_modifiers(one.metric_name()) == without_modifiers(other.metric_name());
}

bool has_same_modes(const Event& one, const Event& other) {
  return one.attr.exclude_user == other.attr.exclude_user &&
         one.attr.exclude_kernel == other.attr.exclude_kernel;
}

std::vector<std::optional<EventIndex>> match_events(const RunDescription& run,
                                                    const RunDescription& other) {
  std::vector<std::optional<EventIndex>> matches(run.events.size());
  // A run may have both cycles and cycles:u, so exact matches go first.
  for (const bool exactly : {true, false}) {
    for (EventIndex index = 0; index < run.events.size(); ++index) {
      const Event& event = run.events[index];
      for (EventIndex candidate = 0; candidate < other.events.size(); ++candidate) {
        if (matches[index] || !event.is_metric()) break;
        const bool fits = other.events[candidate].is_metric() &&
                          is_same_event(event, other.events[candidate]) &&
                          (!exactly || has_same_modes(event, other.events[candidate]));
        if (fits && std::ranges::count(matches, candidate) == 0) matches[index] = candidate;
      }
    }
  }
  return matches;
}

std::string event_list(const RunDescription& run) {
  auto left = std::ranges::count_if(run.events, &Event::is_metric);
  std::string list = left == 0 ? "no sampled event" : "";
  for (const Event& event : run.events) {
    if (!event.is_metric()) continue;
    --left;
    list += event.metric_name() + (left > 1 ? ", " : left == 1 ? " and " : "");
  }
  return list;
}

}  // namespace hotline::records
