#include "capture/opening/event_set.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "capture/opening/attributes.h"
#include "capture/opening/event_filter.h"
#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

bool is_backstop(const records::Event& event) {
  return event.stream && event.stream->role == records::StackStream::Role::backstop;
}

bool is_dense(const records::Event& event) {
  return event.stream && event.stream->role == records::StackStream::Role::dense;
}

// Nullopt if the first event can do the tracking itself.
std::optional<records::Event> tracker_for(const EventSpec& first, const Scope& scope,
                                          const CpuRings& rings, bool can_pause) {
  const perf_event_attr& attr = first.event.attr;
  const bool on_all_cpus = std::ranges::all_of(rings, [&](const auto& ring) {
    return !ring.second.copies && first.counts_on(ring.first) &&
           std::ranges::binary_search(scope.cpus, ring.first);
  });
  const bool on_cpus = scope.kind == Scope::Kind::cpus;
  if (!can_pause && on_all_cpus && !scope.cgroup && scope.tids.empty() && (on_cpus || attr.inherit))
    return {};

  records::Event tracker = dummy_event();
  copy_tracking(attr, tracker.attr);
  tracker.attr.sample_id_all = 1;
  tracker.attr.sample_type = attr.sample_type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                                 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
  tracker.attr.read_format = attr.read_format & ~u64{PERF_FORMAT_GROUP};
  tracker.attr.inherit = !on_cpus;
  tracker.attr.enable_on_exec = attr.enable_on_exec;
  return tracker;
}

}  // namespace

class EventSet::Opener {
 public:
  Opener(EventSet& set, std::vector<EventSpec>& specs, const Scope& scope, const CpuRings& rings)
      : set_(set),
        specs_(specs),
        scope_(scope),
        rings_(rings),
        tracker_(tracker_for(specs.front(), scope, rings, set.can_pause_)) {}

  void open_on_cpus() {
    open_tracker(Place::any);
    if (!scope_.cpus.empty() && !open_samplers({.cgroup = scope_.cgroup.get()})) {
      throw Error(fmt::format("cannot sample {}", scope_.name), "run as root");
    }
  }

  void open_on_threads(Notices& notices) {
    // Threads go on being born while the others are opened, so look again until none is new.
    constexpr int most_looks = 10;
    for (int look = 0; look < most_looks && open_new_threads(look > 0); ++look) {
    }
    for (const i32 pid : scope_.tids.empty() ? std::vector<i32>() : scope_.processes()) {
      for (const i32 tid : threads_of(pid)) {
        if (seen_.insert(tid).second) open_tracker(tid);
      }
    }
    if (scope_.attaches() && set_.running_.empty()) throw nothing_to_sample();
    if (!refused_.empty()) {
      notices.add(scope_.tree ? Severity::warning : Severity::detail,
                  fmt::format("{} protected threads are not sampled", refused_.size()));
    }
  }

 private:
  bool open_new_threads(bool late) {
    std::vector<i32> threads = scope_.threads();
    std::erase_if(threads, [&](i32 tid) { return !seen_.insert(tid).second; });
    for (const i32 tid : threads) {
      new_ids_.clear();
      if (open_samplers({.tid = tid})) open_tracker(tid);
      if (late && !new_ids_.empty()) set_.late_threads_[tid] = new_ids_;
    }
    return !threads.empty();
  }

  // False if the thread has gone, or may not be sampled.
  bool open_samplers(Place place) {
    const size_t first = set_.events_.size();
    const Descriptor no_leader;
    for (const u32 cpu : scope_.cpus) {
      place.cpu = static_cast<i32>(cpu);
      size_t leader = 0;
      for (size_t index = 0; index < specs_.size(); ++index) {
        records::Event& event = specs_[index].event;
        const bool has_copy_ring = rings_.at(cpu).copies.has_value();
        if (!specs_[index].counts_on(cpu) ||
            ((is_backstop(event) || is_dense(event) || event.is_evidence) && !has_copy_ring))
          continue;
        const bool leads = event.group_leader.value_or(index) == index;
        if (leads) leader = set_.events_.size();
        records::Event opened{event.name, event.attr, event.config3};
        if (tracker_) copy_tracking({}, opened.attr);
        if (set_.is_paused_) opened.attr.enable_on_exec = 0;
        if (!open(opened, place, leads ? no_leader : set_.events_[leader].descriptor, index)) {
          return false;
        }
      }
    }
    if (set_.events_.size() == first) {
      throw Error(fmt::format("{} does not count on {}", specs_.front().event.name, scope_.name),
                  "choose other CPUs, or another event");
    }
    set_.sampled_threads_.insert(place.tid);
    if (scope_.attaches()) set_.running_.push_back(set_.events_[first].descriptor.get());
    return true;
  }

  void open_tracker(i32 tid) {
    if (!tracker_) return;
    for (const auto& [cpu, ring] : rings_) {
      open(*tracker_, {.tid = tid, .cpu = static_cast<i32>(cpu)}, {}, std::nullopt);
    }
  }

  bool open(const records::Event& event, Place place, const Descriptor& leader,
            std::optional<records::EventIndex> sampler) {
    Opened opened = open_event(event, place, leader);
    if (!opened.descriptor) {
      accept_or_throw(event, place, opened.failure);
      return false;
    }
    if (sampler) apply_filter(specs_[*sampler], opened.descriptor);
    const CpuRing& rings = rings_.at(place.cpu);
    const bool copies = rings.copies && sampler && !is_backstop(specs_[*sampler].event);
    if (!(copies ? *rings.copies : rings.main).receive_from(opened.descriptor)) {
      throw Error(fmt::format("{} cannot write to a ring: {}", event.name, errno_text(errno)));
    }
    std::vector<u64>& ids = specs_[sampler.value_or(0)].event.ids;
    ids.push_back(id_of(opened.descriptor));
    new_ids_.push_back(ids.back());
    const bool has_backstop = copies && std::ranges::any_of(specs_, is_backstop, &EventSpec::event);
    const auto timer_role = has_backstop && event.is_clock()
                                ? std::optional(specs_[*sampler].event.stream->role)
                                : std::nullopt;
    const bool runs = event.attr.disabled && !(sampler && is_dense(specs_[*sampler].event));
    const bool needs_enabling = runs && !event.attr.enable_on_exec && !(sampler && set_.is_paused_);
    if (sampler && specs_[*sampler].event.is_evidence) {
      set_.evidence_.push_back(opened.descriptor.get());
    }
    if (event.attr.pinned) set_.pinned_.emplace_back(opened.descriptor.get(), event.name);
    set_.events_.push_back({std::move(opened.descriptor), sampler, place, event.attr.read_format,
                            needs_enabling, has_backstop, timer_role, runs && sampler});
    return true;
  }

  void accept_or_throw(const records::Event& event, Place place, int failure) {
    if (failure == ESRCH) return;
    if (failure == EMFILE) {
      const size_t each = specs_.size() + (tracker_ ? 1 : 0);
      const size_t needed = (std::max<size_t>(seen_.size(), 1) * each + 1) * rings_.size();
      set_.events_.clear();
      throw too_few_descriptors(needed);
    }
    if (place.tid == Place::any || (failure != EACCES && failure != EPERM)) {
      throw why_event_is_refused(event, place, failure);
    }
    const bool is_only_a_descendant =
        scope_.tree && !std::ranges::binary_search(scope_.pids, place.tid);
    if (scope_.kind != Scope::Kind::user && !is_only_a_descendant)
      throw why_thread_is_refused(place.tid);
    refused_.push_back(place.tid);
  }

  Error nothing_to_sample() const {
    if (!refused_.empty()) return why_thread_is_refused(refused_.front());
    return Error(
        scope_.name + (scope_.kind == Scope::Kind::user ? " has no processes" : " has exited"),
        "choose a target that is running");
  }

  EventSet& set_;
  std::vector<EventSpec>& specs_;
  const Scope& scope_;
  const CpuRings& rings_;
  std::optional<records::Event> tracker_;
  FlatSet<i32> seen_;
  std::vector<i32> refused_;
  std::vector<u64> new_ids_;
};

EventSet::EventSet(std::vector<EventSpec>& specs, const Scope& scope, const CpuRings& rings,
                   Notices& notices, Pausing pausing)
    : can_pause_(pausing.is_possible), is_paused_(pausing.from_start) {
  Opener opener(*this, specs, scope, rings);
  if (scope.kind == Scope::Kind::cpus) {
    opener.open_on_cpus();
  } else {
    opener.open_on_threads(notices);
  }
}

void EventSet::enable() const {
  for (const OpenEvent& event : events_) {
    if (event.needs_enabling) switch_event(event.descriptor, true);
  }
}

void EventSet::disable() const {
  for (const OpenEvent& event : events_) switch_event(event.descriptor, false);
}

void EventSet::set_paused(bool is_paused) {
  if (!can_pause_) return;
  is_paused_ = is_paused;
  for (const OpenEvent& event : events_) {
    if (event.runs_unless_paused) switch_event(event.descriptor, !is_paused);
  }
}

void EventSet::disable_evidence() const {
  for (const int descriptor : evidence_) ioctl(descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

void EventSet::disable_on(u32 cpu) {
  for (OpenEvent& event : events_) {
    if (std::cmp_not_equal(event.place.cpu, cpu)) continue;
    switch_event(event.descriptor, false);
    event.timer_role.reset();
    event.runs_unless_paused = false;
  }
}

bool EventSet::choose_streams(records::StackDepth depth) {
  using enum records::StackStream::Role;
  const auto has = [&](records::StackStream::Role role) {
    return std::ranges::count(events_, role, &OpenEvent::timer_role) != 0;
  };
  const auto large = depth == records::StackDepth::beyond_copies && has(dense) ? dense : deep;
  for (OpenEvent& event : events_) {
    if (!event.timer_role) continue;
    event.runs_unless_paused = event.timer_role == shallow ? depth == records::StackDepth::mixed
                                                           : event.timer_role == large;
    switch_event(event.descriptor, event.runs_unless_paused && !is_paused_);
  }
  return has(shallow);
}

bool EventSet::targets_have_exited() {
  for (; !running_.empty(); running_.pop_back()) {
    pollfd target{.fd = running_.back(), .events = POLLIN};
    if (poll(&target, 1, 0) <= 0 || (target.revents & POLLHUP) == 0) return false;
  }
  return true;
}

void EventSet::report_evicted(Notices& notices) const {
  for (const auto& [descriptor, name] : pinned_) {
    if (!has_been_evicted(descriptor)) continue;
    notices.add(Severity::warning,
                fmt::format("the pinned event {} found no free counter, and has stopped; pin fewer "
                            "events",
                            name));
  }
}

std::vector<EventSet::Reading> EventSet::read_samplers() const {
  std::vector<Reading> readings;
  for (const OpenEvent& event : events_) {
    if (!event.sampler) continue;
    readings.push_back(
        {*event.sampler, event.place, read_counter(event.descriptor, event.read_format)});
  }
  return readings;
}

bool EventSet::counts_losses() const {
  return std::ranges::any_of(
      events_, [](const OpenEvent& event) { return (event.read_format & PERF_FORMAT_LOST) != 0; });
}

bool EventSet::has_backstop() const {
  return std::ranges::any_of(events_, &OpenEvent::has_backstop);
}

u64 EventSet::lost_records() const {
  u64 lost = 0;
  for (const OpenEvent& event : events_) {
    if ((event.read_format & PERF_FORMAT_LOST) == 0 || event.has_backstop) continue;
    lost += read_counter(event.descriptor, event.read_format).lost;
  }
  return lost;
}

}  // namespace hotline::capture
