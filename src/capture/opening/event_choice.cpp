#include "capture/opening/event_choice.h"

#include <algorithm>

#include <fmt/format.h>

#include "capture/events/event_syntax.h"
#include "capture/opening/attributes.h"
#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {
namespace {

bool names_core_type(const perf_event_attr& attr) {
  return (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE) &&
         attr.config > PERF_HW_EVENT_MASK;
}

// The forms that an event may take, best first: from the highest precision down, and with guests
// included if the PMU can tell them apart.
std::vector<perf_event_attr> variants_of(const EventSpec& spec) {
  std::vector<perf_event_attr> variants;
  perf_event_attr attr = spec.event.attr;
  const auto add_precisions = [&] {
    const int lowest = spec.event.attr.precise_ip;
    for (int precision = spec.best_precision ? 3 : lowest; precision >= lowest; --precision) {
      attr.precise_ip = precision;
      variants.push_back(attr);
      if (spec.chose_guest) continue;
      variants.emplace_back(attr).exclude_guest = 1;
    }
  };
  add_precisions();
  // Before Linux 6.6, Arm's PMUs refuse that name. They then go by the CPU that it is opened on.
  if (names_core_type(attr)) {
    attr.config &= PERF_HW_EVENT_MASK;
    add_precisions();
  }
  return variants;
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

bool is_lone_cycles(const EventSpec& spec) {
  return spec.event.is_cycles() && !spec.event.group_leader;
}

// The timer that stands in for `cycles`, in the same modes.
EventSpec timer_for(const EventSpec& cycles) {
  EventSpec timer = cycles;
  timer.cpus.clear();
  timer.best_precision = false;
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

// A precise address is of an earlier moment than the stack that is taken with it.
std::vector<EventSpec> default_events(const Request& request, const EventNames& names) {
  std::vector<EventSpec> specs = names.resolve("cycles");
  const CallGraphMode mode = request.call_graph.mode;
  for (EventSpec& spec : specs) {
    spec.best_precision = mode == CallGraphMode::none || mode == CallGraphMode::lbr;
  }
  return specs;
}

void drop_precision(std::vector<EventSpec>& specs, Notices& notices) {
  for (EventSpec& spec : specs) {
    if (spec.event.attr.precise_ip != 0) {
      notices.add(Severity::warning,
                  fmt::format("{} is not precise: Arm's PMUs accept :p and ignore it, so a sample "
                              "may land some instructions after its cause",
                              spec.event.name));
    }
    spec.event.attr.precise_ip = 0;
    spec.best_precision = false;
  }
}

}  // namespace

Opened open_best_variant(EventSpec& spec, Place place, const Descriptor& leader) {
  const perf_event_attr asked = spec.event.attr;
  for (const perf_event_attr& variant : variants_of(spec)) {
    spec.event.attr = variant;
    if (Opened opened = open_event(spec.event, place, leader); opened.descriptor) return opened;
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

std::vector<EventSpec> choose_events(const Request& request, const EventNames& names,
                                     const Scope& scope, const Permissions& permissions,
                                     Notices& notices) {
  const bool by_default = request.events.empty();
  std::vector<EventSpec> asked =
      by_default ? default_events(request, names)
                 : parse_events(request.events, names, request.group, request.filters);
  if (names.has_arm_cores()) drop_precision(asked, notices);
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
      std::ranges::any_of(specs, is_lone_cycles) && (by_default || !names.has_core_pmu())) {
    notices.add(by_default ? Severity::detail : Severity::warning,
                fmt::format("sampling cpu-clock instead: {}", refusal->what()));
    if (by_default) specs.resize(1);
    for (EventSpec& spec : specs) {
      if (is_lone_cycles(spec)) spec = timer_for(spec);
    }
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
