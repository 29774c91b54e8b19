#include "capture/counting/counted_events.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include <fmt/format.h>

#include "base/string_tools.h"
#include "capture/events/event_syntax.h"
#include "capture/opening/attributes.h"
#include "capture/opening/event_choice.h"
#include "capture/opening/open_errors.h"
#include "records/core_types.h"
#include "records/running_time.h"

namespace hotline::capture {
namespace {

using Source = CountedEvent::Source;

constexpr std::array detailed_events{
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses"};

std::string usual_counted_events(const Scope& scope) {
  return fmt::format(
      "{},context-switches,cpu-migrations,page-faults,cycles,stalled-cycles-frontend,"
      "stalled-cycles-backend,instructions,branches,branch-misses",
      scope.kind == Scope::Kind::cpus ? "cpu-clock" : "task-clock");
}

bool happens_only_in_kernel(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE && (attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                             attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                             attr.config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool counts_stalls(const perf_event_attr& attr) {
  const u64 config = attr.config & PERF_HW_EVENT_MASK;
  return attr.type == PERF_TYPE_HARDWARE && (config == PERF_COUNT_HW_STALLED_CYCLES_FRONTEND ||
                                             config == PERF_COUNT_HW_STALLED_CYCLES_BACKEND);
}

// Each PMU has its own errno for an event that it lacks.
bool means_unsupported(int failure, const perf_event_attr& attr) {
  return attr.type != PERF_TYPE_BREAKPOINT &&
         (failure == ENOENT || failure == EINVAL || failure == EOPNOTSUPP || failure == ENXIO);
}

class EventChooser {
 public:
  EventChooser(const CountRequest& asked, const Scope& scope, const Permissions& permissions)
      : request_(asked.request), scope_(scope), permissions_(permissions) {}

  const EventNames& names() const { return names_; }

  void add(std::vector<EventSpec> specs, bool is_asked_for) {
    for (size_t index = 0; index < specs.size(); ++index) {
      if (specs[index].event.group_leader.value_or(index) == index) group_.clear();
      CountedEvent event{.spec = std::move(specs[index]), .is_asked_for = is_asked_for};
      event.source = choose_source(event.spec);
      event.unit = unit_of(event.spec);
      if (event.source != Source::counter) event.spec.event.group_leader.reset();
      // As in perf, few CPUs have these, and nobody misses them.
      if (!is_asked_for && event.source == Source::unsupported &&
          counts_stalls(event.spec.event.attr))
        continue;
      events_.push_back(std::move(event));
    }
  }

  std::vector<CountedEvent> finish() && {
    std::vector<records::Event> events;
    for (const CountedEvent& event : events_) events.push_back(event.spec.event);
    records::merge_core_types(events);
    for (size_t index = 0; index < events.size(); ++index)
      events_[index].spec.event = events[index];
    return std::move(events_);
  }

 private:
  const Pmu* pmu_of(const EventSpec& spec) const {
    const auto pmu = std::ranges::find(names_.pmus, spec.event.attr.type, &Pmu::type);
    return pmu == names_.pmus.end() ? nullptr : &*pmu;
  }

  std::optional<Pmu::Unit> unit_of(const EventSpec& spec) const {
    if (spec.event.is_clock()) return Pmu::Unit{1e-6, "msec"};
    const std::vector<std::string_view> parts = split(spec.event.name, '/');
    const Pmu* pmu = pmu_of(spec);
    return pmu == nullptr || parts.empty() ? std::nullopt
                                           : pmu->unit_of(parts[parts.size() > 1 ? 1 : 0]);
  }

  Source choose_source(EventSpec& spec) {
    perf_event_attr& attr = spec.event.attr;
    if (attr.type == EventNames::figure_type) return Source::figure;
    // Such a counter would open in user mode, and read zero.
    if (!permissions_.kernel && !spec.chose_privilege && happens_only_in_kernel(attr))
      return Source::kernel_only;
    // Its notice is not for counts: the clocks see kernel time anyway, and the rest gain ":u".
    Notices unused;
    set_privilege(spec, request_, permissions_, unused);
    if (const Pmu* pmu = pmu_of(spec);
        pmu != nullptr && !pmu->is_core && !spec.cpus.empty() && scope_.kind != Scope::Kind::cpus) {
      throw Error(fmt::format("{} counts for the machine, not for a process", spec.event.name),
                  "add -a");
    }
    attr.read_format = PERF_FORMAT_ID | records::running_time_fields;
    attr.inherit = request_.target.inherit && scope_.kind != Scope::Kind::cpus;
    attr.sample_period = attr.freq = 0;
    attr.disabled = 1;

    const Place place = trial_place(spec, scope_);
    Opened alone = open_best_variant(spec, place, {});
    if (means_unsupported(alone.failure, attr)) return Source::unsupported;
    if (!alone.descriptor) throw why_event_is_refused(spec.event, place, alone.failure);
    if (spec.event.group_leader) join_group(spec, std::move(alone.descriptor));
    return Source::counter;
  }

  // The first member that this machine has is the leader.
  void join_group(EventSpec& spec, Descriptor alone) {
    if (group_.empty()) {
      spec.event.group_leader = leader_ = events_.size();
      group_.push_back(std::move(alone));
      return;
    }
    alone = {};
    records::Event member = spec.event;
    member.attr.disabled = member.attr.pinned = member.attr.exclusive = 0;
    member.group_leader = leader_;
    if (Opened opened = open_event(member, trial_place(spec, scope_), group_.front());
        opened.descriptor) {
      spec.event = member;
      group_.push_back(std::move(opened.descriptor));
    } else if (spec.weakly_grouped) {
      spec.event.group_leader.reset();
    } else {
      throw Error(fmt::format("{} does not fit in its group", spec.event.name),
                  "use fewer events, all of one PMU, or leave out the grouping");
    }
  }

  const Request& request_;
  const Scope& scope_;
  const Permissions& permissions_;
  const EventNames names_{
      .figures = {"duration_time", "user_time", "system_time", "waiting_time", "peak_memory"}};
  std::vector<CountedEvent> events_;
  std::vector<Descriptor> group_;
  records::EventIndex leader_ = 0;
};

}  // namespace

std::vector<CountedEvent> choose_counted_events(const CountRequest& asked, const Scope& scope,
                                                const Permissions& permissions) {
  if (asked.has_no_events) return {};
  const Request& request = asked.request;
  EventChooser chooser(asked, scope, permissions);
  chooser.add(parse_events(request.events, chooser.names(), request.group, request.filters), true);
  std::vector<std::string> implied;
  if (request.events.empty()) implied.push_back(usual_counted_events(scope));
  std::copy_n(detailed_events.begin(), std::min(asked.detail, detailed_events.size()),
              std::back_inserter(implied));
  chooser.add(parse_events(implied, chooser.names(), request.group), false);
  return std::move(chooser).finish();
}

}  // namespace hotline::capture
