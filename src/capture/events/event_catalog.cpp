#include "capture/events/event_catalog.h"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "capture/events/builtin_events.h"
#include "capture/events/event_names.h"
#include "capture/events/vendor_events.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {
namespace {

constexpr std::string_view without_pmu = "this machine has no hardware PMU";

// Where the user may not even try, the event gets the benefit of the doubt.
bool machine_counts(const EventNames& names, const std::string& name) {
  return std::ranges::any_of(names.resolve(name), [&](EventSpec& spec) {
    perf_event_attr& attr = spec.event.attr;
    if (attr.type != PERF_TYPE_SOFTWARE && !names.has_core_pmu()) return false;
    attr.disabled = attr.exclude_kernel = attr.exclude_hv = attr.exclude_guest = 1;
    const int failure = open_event(spec.event, {.tid = Place::self}).failure;
    return failure != ENOENT && failure != EINVAL && failure != EOPNOTSUPP;
  });
}

std::vector<ListedEvent> builtin_of_type(const EventNames& names, u32 type) {
  std::vector<ListedEvent> events;
  for (const BuiltinEvent& event : builtin_events()) {
    if (event.type != type || !machine_counts(names, std::string(event.name))) continue;
    const std::string also = event.alias.empty() ? "" : fmt::format(" (also {})", event.alias);
    events.push_back({std::string(event.name), std::string(event.description) + also});
  }
  return events;
}

std::vector<ListedEvent> cache_events(const EventNames& names) {
  std::vector<ListedEvent> events;
  for (const std::string& name : cache_event_names()) {
    if (machine_counts(names, name)) events.push_back({name});
  }
  return events;
}

std::vector<ListedEvent> pmu_events(const EventNames& names) {
  std::vector<ListedEvent> events;
  for (const Pmu& pmu : names.pmus) {
    for (const std::string& name : pmu.event_names()) {
      events.push_back({fmt::format("{}/{}/", pmu.name, name), pmu.terms_of(name).value_or("")});
    }
  }
  return events;
}

EventKind vendor_kind(const EventNames& names) {
  EventKind kind{"Vendor events", {"vendor"}};
  if (!names.has_core_pmu()) return kind;
  const Lookup<VendorEvents> vendor = VendorEvents::load();
  if (vendor) kind.events = vendor->all();
  kind.why_none = vendor ? "libpfm4 does not know this CPU" : vendor.miss().reason;
  return kind;
}

EventKind tracepoint_kind(const Tracepoints& tracepoints) {
  EventKind kind{"Tracepoints", {"tracepoint", "tracepoints"}};
  for (std::string& name : tracepoints.names()) kind.events.push_back({std::move(name)});
  if (const std::optional<Error> error = tracepoints.why_unreadable()) {
    kind.why_none = error->message();
  }
  return kind;
}

EventKind events_by_number(const EventNames& names) {
  EventKind kind{"By number", {"raw"}};
  if (names.has_core_pmu()) kind.events.push_back({"rNNN", "A raw event code, in hex"});
  for (const Pmu& pmu : names.pmus) {
    const std::vector<std::string> terms = pmu.term_names();
    if (!pmu.is_core || terms.empty()) continue;
    kind.events.push_back({pmu.name + "/TERM=VALUE,.../", fmt::to_string(fmt::join(terms, " "))});
  }
  if (names.pmu_named("breakpoint") != nullptr) {
    kind.events.push_back({"mem:ADDRESS[/LENGTH][:r|w|rw|x]", "A hardware breakpoint"});
  }
  return kind;
}

}  // namespace

std::vector<EventKind> list_events() {
  const EventNames names;
  const std::string why_none(names.has_core_pmu() ? "the PMU counts none of them" : without_pmu);
  return {
      {"Hardware events", {"hw", "hardware"}, builtin_of_type(names, PERF_TYPE_HARDWARE), why_none},
      {"Cache events", {"cache", "hwcache"}, cache_events(names), why_none},
      {"Software events", {"sw", "software"}, builtin_of_type(names, PERF_TYPE_SOFTWARE)},
      {"Events of PMUs", {"pmu"}, pmu_events(names)},
      vendor_kind(names),
      events_by_number(names),
      tracepoint_kind(names.tracepoints)};
}

}  // namespace hotline::capture
