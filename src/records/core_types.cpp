#include "records/core_types.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace hotline::records {
namespace {

// "cycles:pu" of "cpu_atom/cycles/pu", and of "cpu_atom/cycles:p/u".
std::string without_core_type(const std::string& name) {
  if (core_type_in(name).empty()) return name;
  const size_t open = name.find('/');
  const size_t close = name.rfind('/');
  const std::string event = name.substr(open + 1, close - open - 1);
  const std::string modifiers = name.substr(close + 1);
  return event + (modifiers.empty() || event.find(':') != event.npos ? "" : ":") + modifiers;
}

}  // namespace

bool is_arm_core_pmu(std::string_view pmu) {
  return pmu.starts_with("armv") || pmu.starts_with("apple_");
}

std::string_view core_type_in(std::string_view name) {
  const size_t open = name.find('/');
  if (open == name.rfind('/')) return {};
  const std::string_view pmu = name.substr(0, open);
  return pmu.starts_with("cpu_") || is_arm_core_pmu(pmu) ? pmu : std::string_view();
}

void find_core_types(std::span<Event> events) {
  std::map<std::optional<EventIndex>, std::string_view> types_of_groups;
  for (Event& event : events) {
    event.core_type = core_type_in(event.name);
    if (event.group_leader && !event.core_type.empty()) {
      types_of_groups.emplace(event.group_leader, core_type_in(event.name));
    }
  }
  // A group is opened once for each type, and so are the software events in it.
  for (Event& event : events) {
    if (event.core_type.empty()) event.core_type = types_of_groups[event.group_leader];
  }
}

void merge_core_types(std::span<Event> events) {
  find_core_types(events);
  // An event may be asked for twice. The second of one type then goes with the second of another.
  using Kind = std::tuple<std::string, bool, bool>;
  std::map<std::pair<Kind, std::string_view>, size_t> repeats;
  std::map<std::pair<Kind, size_t>, EventIndex> firsts;
  for (EventIndex index = 0; index < events.size(); ++index) {
    Event& event = events[index];
    if (event.core_type.empty() || event.is_dummy() || event.is_helper()) continue;
    const std::string name = without_core_type(event.name);
    const Kind kind{name, event.attr.exclude_user != 0, event.attr.exclude_kernel != 0};
    const size_t repeat = repeats[{kind, event.core_type}]++;
    const EventIndex first = firsts.try_emplace({kind, repeat}, index).first->second;
    if (first == index) continue;
    event.counted_under = first;
    event.merged_name = events[first].merged_name = name;
  }
}

}  // namespace hotline::records
