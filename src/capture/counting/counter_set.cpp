#include "capture/counting/counter_set.h"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include <unistd.h>

#include "capture/opening/event_filter.h"
#include "capture/opening/open_errors.h"
#include "capture/system/system_files.h"

namespace hotline::capture {

records::EventCount empty_count_of(const CountedEvent& event) {
  return {.name = event.spec.event.metric_name(),
          .attr = event.spec.event.attr,
          .unit = event.unit ? event.unit->name : "",
          .is_fractional = event.unit.has_value()};
}

CounterSet::CounterSet(std::span<const CountedEvent> events, const Scope& scope,
                       const CountRequest& request, bool on_exec)
    : events_(events), request_(request) {
  if (scope.kind == Scope::Kind::cpus) {
    for (const u32 cpu : scope.cpus)
      open_at({.cpu = static_cast<i32>(cpu), .cgroup = scope.cgroup.get()}, scope, on_exec);
    return;
  }
  for (const i32 tid : scope.threads()) {
    const bool is_hotline =
        scope.kind == Scope::Kind::user && status_number(tid, "Tgid") == u32(getpid());
    if (!is_hotline) open_at({.tid = tid}, scope, on_exec);
  }
  if (sites_.empty())
    throw Error(scope.name + " has no thread that can be counted",
                "choose a target that is running");
}

void CounterSet::open_at(Place place, const Scope& scope, bool on_exec) {
  Site site{.place = place, .counters = std::vector<Counter>(events_.size())};
  const Descriptor no_leader;
  for (records::EventIndex index = 0; index < events_.size(); ++index) {
    const EventSpec& spec = events_[index].spec;
    if (events_[index].source != CountedEvent::Source::counter) continue;
    if (place.cpu != Place::any && !spec.counts_on(place.cpu)) continue;
    records::Event event = spec.event;
    event.attr.enable_on_exec = on_exec && event.attr.disabled;
    Opened opened =
        open_event(event, place,
                   event.attr.disabled ? no_leader : site.counters[*event.group_leader].descriptor);
    const bool is_protected =
        place.tid != Place::any && (opened.failure == EACCES || opened.failure == EPERM);
    if (opened.failure == ESRCH || (is_protected && scope.kind == Scope::Kind::user)) return;
    if (is_protected) throw why_thread_is_refused(place.tid);
    if (opened.failure == EMFILE) {
      sites_.clear();
      throw too_few_descriptors(
          events_.size() * (place.tid == Place::any ? scope.cpus.size() : scope.threads().size()));
    }
    if (!opened.descriptor) throw why_event_is_refused(event, place, opened.failure);
    apply_filter(spec, opened.descriptor);
    site.counters[index].descriptor = std::move(opened.descriptor);
  }
  if (request_.split == CountRequest::Split::by_thread) {
    site.thread = fmt::format("{}-{}", thread_name(place.tid, place.tid), place.tid);
  }
  sites_.push_back(std::move(site));
}

void CounterSet::switch_all(bool on) const {
  for (const Site& site : sites_) {
    for (size_t index = 0; index < events_.size(); ++index) {
      const Descriptor& counter = site.counters[index].descriptor;
      if (counter && events_[index].spec.event.attr.disabled) switch_event(counter, on);
    }
  }
}

// A thread has an event for each type of core. All are enabled while it runs, and they run in turn.
std::optional<records::CounterReading> CounterSet::advance(Site& site,
                                                           records::EventIndex event) const {
  std::optional<records::CounterReading> sum;
  for (records::EventIndex index = event; index < events_.size(); ++index) {
    const records::Event& part = events_[index].spec.event;
    Counter& counter = site.counters[index];
    if (part.counted_under.value_or(index) != event || !counter.descriptor) continue;
    if (!sum) sum.emplace();
    const records::CounterReading now = read_counter(counter.descriptor, part.attr.read_format);
    // A pinned event that has lost its place gives no reading at all.
    if (now.id == 0) return records::CounterReading{.time_enabled = 1};
    sum->value += now.value - counter.last.value;
    sum->time_running += now.time_running - counter.last.time_running;
    sum->time_enabled = std::max(sum->time_enabled, now.time_enabled - counter.last.time_enabled);
    counter.last = now;
  }
  return sum;
}

std::vector<records::EventCount> CounterSet::take(records::EventIndex event) {
  using Split = CountRequest::Split;
  const CountedEvent& asked = events_[event];
  // What one type of core counted says nothing of the time that was spent on another.
  const bool is_of_one_type =
      !asked.spec.event.core_type.empty() && asked.spec.event.merged_name.empty();
  std::vector<records::EventCount> counts;
  for (Site& site : sites_) {
    const std::optional<records::CounterReading> reading = advance(site, event);
    if (!reading) continue;
    if (counts.empty() || request_.split != Split::none) counts.push_back(empty_count_of(asked));
    records::EventCount& count = counts.back();
    if (request_.split == Split::by_cpu) count.cpu = site.place.cpu;
    count.thread = site.thread;
    const bool scales = request_.scales && reading->time_running != 0 &&
                        reading->time_running < reading->time_enabled &&
                        !(is_of_one_type && site.place.cpu == Place::any);
    count.value +=
        static_cast<double>(reading->value) * (asked.unit ? asked.unit->scale : 1) *
        (scales ? static_cast<double>(reading->time_enabled) / reading->time_running : 1);
    count.time_enabled += reading->time_enabled;
    count.time_running += std::min(reading->time_running, reading->time_enabled);
  }
  // A thread that never ran has a true count of zero.
  for (records::EventCount& count : counts) {
    if (count.time_enabled != 0 && count.time_running == 0)
      count.state = records::EventCount::State::not_counted;
  }
  if (counts.empty())
    counts.emplace_back(empty_count_of(asked)).state = records::EventCount::State::not_counted;
  return counts;
}

}  // namespace hotline::capture
