#include "capture/opening/event_choice.h"

#include <algorithm>

#include <fmt/format.h>

#include "capture/events/event_syntax.h"
#include "capture/opening/attributes.h"
#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {
namespace {

// Tries from the highest precision down, with guests included if the PMU can tell them apart.
// `spec` keeps the first attribute that opens.
Opened open_best_variant(EventSpec& spec, Place place, const Descriptor& leader) {
  const perf_event_attr asked = spec.event.attr;
  const int lowest = asked.precise_ip;
  for (int precision = spec.best_precision ? 3 : lowest; precision >= lowest; --precision) {
    for (const bool without_guests : {false, true}) {
      if (without_guests && spec.chose_guest) continue;
      spec.event.attr.precise_ip = precision;
      spec.event.attr.exclude_guest = asked.exclude_guest || without_guests;
      if (Opened opened = open_event(spec.event, place, leader); opened.descriptor) return opened;
    }
  }
  spec.event.attr = asked;
  return open_event(spec.event, place, leader);
}

Place trial_place(const EventSpec& spec, const Scope& scope) {
  // Arm's PMUs list their offline CPUs too.
  const auto cpu = std::ranges::find_if(scope.cpus, [&](u32 one) { return spec.counts_on(one); });
  return {.tid = scope.kind == Scope::Kind::cpus ? Place::any : Place::self,
          .cpu = static_cast<i32>(cpu != scope.cpus.end() ? *cpu : spec.cpus.front())};
}

// Returns why the first event that does not open does not.
std::optional<Error> try_events(std::vector<EventSpec>& specs, const Scope& scope) {
  std::vector<Descriptor> group;
  const Descriptor no_leader;
  for (size_t index = 0; index < specs.size(); ++index) {
    EventSpec& spec = specs[index];
    if (spec.event.group_leader.value_or(index) == index) group.clear();
    const Place place = trial_place(spec, scope);
    Opened opened = open_best_variant(spec, place, group.empty() ? no_leader : group.front());
    if (!opened.descriptor) return why_event_is_refused(spec.event, place, opened.failure);
    group.push_back(std::move(opened.descriptor));
  }
  return std::nullopt;
}

bool is_cycles(const EventSpec& spec) {
  const perf_event_attr& attr = spec.event.attr;
  return attr.type == PERF_TYPE_HARDWARE &&
         (attr.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
}

// The timer that stands in for `cycles`, in the same modes.
EventSpec timer_for(const EventSpec& cycles) {
  EventSpec timer = cycles;
  timer.cpus.clear();
  timer.best_precision = false;
  timer.event.group_leader.reset();
  perf_event_attr& attr = timer.event.attr;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_CPU_CLOCK;
  attr.precise_ip = 0;
  timer.event.name = with_modifiers("cpu-clock", attr.exclude_kernel ? "u"
                                                 : attr.exclude_user ? "k"
                                                                     : "");
  return timer;
}

// A group is weak if its leader is.
std::vector<EventSpec> without_weak_groups(const std::vector<EventSpec>& specs) {
  std::vector<EventSpec> loosened = specs;
  for (EventSpec& spec : loosened) {
    std::optional<records::EventIndex>& leader = spec.event.group_leader;
    if (leader && specs[*leader].weakly_grouped) leader.reset();
  }
  return loosened;
}

std::vector<EventSpec> default_events(const EventNames& names) {
  std::vector<EventSpec> specs = names.resolve("cycles");
  for (EventSpec& spec : specs) spec.best_precision = true;
  return specs;
}

}  // namespace

std::vector<EventSpec> choose_events(const Request& request, const EventNames& names,
                                     const Scope& scope, const Permissions& permissions,
                                     Notices& notices) {
  const bool by_default = request.events.empty();
  const std::vector<EventSpec> asked =
      by_default ? default_events(names) : parse_events(request.events, names, request.group);
  std::vector<EventSpec> specs = asked;
  set_attributes(specs, request, scope.kind, permissions, notices);
  std::optional<Error> refusal = try_events(specs, scope);

  if (refusal && std::ranges::any_of(asked, &EventSpec::weakly_grouped)) {
    notices.add(Severity::note, fmt::format("weak groups are taken apart: {}", refusal->what()));
    specs = without_weak_groups(asked);
    set_attributes(specs, request, scope.kind, permissions, notices);
    refusal = try_events(specs, scope);
  }

  if (refusal && request.fields.branches == 0 && request.call_graph.mode != CallGraphMode::lbr &&
      std::ranges::all_of(specs, is_cycles) && (by_default || !names.has_core_pmu())) {
    notices.add(by_default ? Severity::detail : Severity::warning,
                fmt::format("sampling cpu-clock instead: {}", refusal->what()));
    specs = {timer_for(specs.front())};
    refusal = try_events(specs, scope);
  }
  if (refusal) throw Error(*refusal);

  for (const EventSpec& spec : specs) {
    if (!spec.best_precision) continue;
    notices.add(Severity::detail, fmt::format("{} has precision {} of 3", spec.event.name,
                                              u64{spec.event.attr.precise_ip}));
  }
  return specs;
}

}  // namespace hotline::capture
