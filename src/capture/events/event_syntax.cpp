#include "capture/events/event_syntax.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/events/event_modifiers.h"
#include "capture/events/event_terms.h"

namespace hotline::capture {
namespace {

using Specs = std::vector<EventSpec>;
constexpr size_t absent = std::string_view::npos;
constexpr size_t longest_event_list = 64 << 10;
constexpr size_t most_events = 4096;

// The slash that opens an event's terms. The one before a breakpoint's length does not.
bool opens_terms(std::string_view event, size_t position) {
  const bool before_digit = position + 1 < event.size() && std::isdigit(u8(event[position + 1]));
  return event[position] == '/' &&
         !(before_digit && event.substr(0, position).find("mem:") != absent);
}

// Splits at the commas that are outside braces and terms.
std::vector<std::string_view> split_items(std::string_view list) {
  std::vector<std::string_view> items;
  bool in_terms = false;
  bool in_group = false;
  size_t start = 0;
  for (size_t next = 0; next < list.size(); ++next) {
    const char letter = list[next];
    if (in_terms) {
      in_terms = letter != '/';
    } else if (letter == '{' || letter == '}') {
      if (in_group != (letter == '}')) throw Error("groups cannot nest, and braces must pair");
      in_group = !in_group;
    } else if (letter == ',' && !in_group) {
      items.push_back(trim(list.substr(start, next - start)));
      start = next + 1;
    } else {
      in_terms = opens_terms(list.substr(start), next - start);
    }
  }
  if (in_terms || in_group) {
    throw Error(fmt::format("a closing {} is missing", in_terms ? '/' : '}'));
  }
  items.push_back(trim(list.substr(start)));
  return items;
}

struct EventText {
  std::string_view head;
  std::optional<std::string_view> terms;
  std::string_view modifiers;
};

EventText take_apart(std::string_view event) {
  for (size_t open = 0; open < event.size(); ++open) {
    if (!opens_terms(event, open)) continue;
    const size_t close = event.find('/', open + 1);
    if (close == absent) throw Error("a closing / is missing");
    std::string_view modifiers = event.substr(close + 1);
    if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
    return {event.substr(0, open), event.substr(open + 1, close - open - 1), modifiers};
  }
  const size_t colon = event.rfind(':');
  if (colon == absent || !are_modifiers(event.substr(colon + 1))) return {event};
  return {event.substr(0, colon), std::nullopt, event.substr(colon + 1)};
}

Specs resolve_head(const EventText& text, const EventNames& names) {
  if (text.head.empty()) throw Error("an event's name is missing");
  if (const Pmu* pmu = text.terms ? names.pmu_named(text.head) : nullptr) {
    return {names.on_pmu(*pmu, *text.terms)};
  }
  if (text.terms && text.head.starts_with("cpu") && text.head.find('-') == absent) {
    throw Error(fmt::format("this machine has no PMU named {}", text.head),
                "`hotline list` shows what it has");
  }
  Specs specs = text.head.starts_with("mem:") ? Specs{parse_breakpoint(text.head.substr(4))}
                                              : names.resolve(std::string(text.head));
  if (!text.terms) return specs;
  for (EventSpec& spec : specs) {
    if (spec.core_type.empty()) spec.event.name += fmt::format("/{}/", *text.terms);
    apply_terms(*text.terms, nullptr, spec);
  }
  return specs;
}

Specs parse_event(std::string_view event, const EventNames& names) {
  const EventText text = take_apart(event);
  Specs specs = resolve_head(text, names);
  const bool renamed = text.terms && text.terms->find("name=") != absent;
  for (EventSpec& spec : specs) {
    apply_modifiers(text.modifiers, spec);
    if (!renamed) spec.event.name = with_modifiers(spec.event.name, text.modifiers);
  }
  return specs;
}

// A group counts on one PMU, so on a hybrid CPU it becomes one for each type of core.
void add_group(const Specs& members, std::string_view name, Specs& output) {
  std::vector<std::string> core_types;
  for (const EventSpec& member : members) {
    if (!member.core_type.empty() && std::ranges::count(core_types, member.core_type) == 0) {
      core_types.push_back(member.core_type);
    }
  }
  if (core_types.empty()) core_types.emplace_back();
  for (const std::string& core_type : core_types) {
    const auto leader = static_cast<records::EventIndex>(output.size());
    const std::vector<u32>& cpus =
        std::ranges::find(members, core_type, &EventSpec::core_type)->cpus;
    for (EventSpec member : members) {
      if (!member.core_type.empty() && member.core_type != core_type) continue;
      member.cpus = cpus;
      member.event.group_leader = leader;
      member.event.group_name = name;
      output.push_back(std::move(member));
    }
    if (output.size() == leader + 1) output.back().event.group_leader.reset();
  }
}

void parse_group(std::string_view item, const EventNames& names, Specs& output) {
  const size_t open = item.find('{');
  const size_t close = item.rfind('}');
  if (close == absent || close < open) throw Error("a closing } is missing");
  std::string_view modifiers = item.substr(close + 1);
  if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
  Specs members;
  for (const std::string_view event : split_items(item.substr(open + 1, close - open - 1))) {
    std::ranges::move(parse_event(event, names), std::back_inserter(members));
  }
  for (EventSpec& member : members) apply_modifiers(modifiers, member);
  add_group(members, item.substr(0, open), output);
}

void parse_list(std::string_view list, const EventNames& names, Specs& output) {
  for (const std::string_view item : split_items(list)) {
    if (item.find('{') < item.find('/')) {
      parse_group(item, names, output);
    } else {
      std::ranges::move(parse_event(item, names), std::back_inserter(output));
    }
    if (output.size() > most_events) throw Error(fmt::format("more than {} events", most_events));
  }
}

}  // namespace

Specs parse_events(std::span<const std::string> lists, const EventNames& names, bool one_group,
                   const std::map<size_t, std::string>& filters) {
  Specs specs;
  for (const std::string& list : lists) {
    if (list.size() > longest_event_list) {
      throw Error(fmt::format("a list of events is longer than {} bytes", longest_event_list));
    }
    const size_t first = specs.size();
    try {
      parse_list(list, names, specs);
    } catch (const Error& error) {
      if (std::string_view(error.what()).find(fmt::format("'{}'", list)) != absent) throw;
      throw Error(fmt::format("{}, in -e '{}'", error.what(), list), error.remedy());
    }
    if (const auto filter = filters.find(&list - lists.data()); filter != filters.end()) {
      for (EventSpec& spec : std::span(specs).subspan(first)) spec.filter = filter->second;
    }
  }
  if (!one_group || specs.empty()) return specs;
  Specs grouped;
  add_group(specs, "", grouped);
  return grouped;
}

std::string with_modifiers(const std::string& name, std::string_view modifiers) {
  if (modifiers.empty()) return name;
  const size_t last = name.find_last_of(":/");
  const bool has_some = last != absent && are_modifiers(std::string_view(name).substr(last + 1));
  return fmt::format("{}{}{}", name, has_some || name.ends_with('/') ? "" : ":", modifiers);
}

}  // namespace hotline::capture
