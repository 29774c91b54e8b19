#include "capture/opening/stack_streams.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <sys/resource.h>

#include "capture/opening/attributes.h"
#include "capture/opening/unaligned_frequency.h"
#include "records/core_types.h"

namespace hotline::capture {
namespace {

using Role = records::StackStream::Role;

// With the longest call chain, the record still fits in 65,535 bytes.
constexpr u64 deep_copy_size = 64'000;
constexpr u64 rest_of_sample = 512;
// How long a pause of the reader the ring of copies should outlast, and how long it must.
constexpr double ample_pause = 0.040;
constexpr double least_pause = 0.010;
// Among a thousand runnable threads on two CPUs, the reader waits for up to a second.
constexpr double backstop_pause = 3;

struct StreamPlan {
  u64 shallow = 0;  // Each is a frequency, and zero if there is no such stream.
  u64 deep = 0;
  u64 dense = 0;
  u64 backstop = 0;
  u64 deep_size = 0;
};

bool has_chosen_rate(const EventSpec& spec, const Request& request) {
  return spec.chose_rate || request.frequency;
}

StreamPlan plan_streams(const EventSpec& spec, const Request& request, StreamRings rings) {
  const auto ring = static_cast<double>(rings.copies);
  StreamPlan plan{.deep_size = std::min<u64>(deep_copy_size, rings.copies / 4)};
  const auto small = static_cast<double>(spec.event.attr.sample_stack_user + rest_of_sample);
  const auto large = static_cast<double>(plan.deep_size + rest_of_sample);
  const u64 whole = spec.event.attr.sample_freq;
  // The bytes a second, if one sample in so many is deep.
  const auto load = [&](u64 frequency, double one_in) {
    return static_cast<double>(frequency) * (small + (large - small) / one_in);
  };

  if (has_chosen_rate(spec, request)) {
    u64 one_in = 1;
    while (one_in < 16 && load(whole, one_in) * (one_in < 4 ? ample_pause : least_pause) > ring) {
      one_in *= 2;
    }
    plan.deep = std::max<u64>(whole / one_in, 1);
    plan.shallow = whole - plan.deep;
    return plan;
  }
  const u64 fitting = std::min(whole, static_cast<u64>(ring / least_pause / load(1, 4)));
  const u64 usual = std::min(fitting, request.usual_frequency);
  plan.shallow = unaligned_frequency(usual * 3 / 4,
                                     fitting == whole && whole > usual ? whole : fitting * 3 / 4,
                                     std::random_device()());
  plan.deep = (plan.shallow + 1) / 3;
  for (const u64 dense : {2 * plan.deep, plan.shallow}) {
    if (spec.event.is_clock() && load(dense, 1) * least_pause <= ring) plan.dense = dense;
  }
  const auto most = static_cast<u64>(static_cast<double>(rings.main) / small / backstop_pause);
  plan.backstop = std::max<u64>(most, 2);
  return plan;
}

void say_rate_is_lower(u64 rate, size_t ring_size, const Request& request, Notices& notices) {
  notices.add(
      Severity::note,
      fmt::format("sampling at {} Hz, so that stacks fit in rings of {} KB; for more, {}", rate,
                  ring_size >> 10, request.ring_bytes ? "raise -m" : "raise `ulimit -l`"));
}

}  // namespace

bool suits_stack_streams(const std::vector<EventSpec>& specs, const Request& request,
                         const Scope& scope) {
  constexpr u64 varying_fields = PERF_SAMPLE_READ | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK;
  const auto is_plain = [&](const EventSpec& spec) {
    const records::Event& event = spec.event;
    const bool is_steady = event.is_clock() || event.attr.type != PERF_TYPE_SOFTWARE;
    return event.attr.freq != 0 && is_steady && !event.has(varying_fields) && !event.group_leader &&
           event.attr.precise_ip == 0 && event.attr.pinned == 0 && event.attr.exclusive == 0;
  };
  std::vector<records::Event> events;
  for (const EventSpec& spec : specs) events.push_back(spec.event);
  records::merge_core_types(events);
  // Four streams and the tracking need a descriptor each, for every thread on every CPU.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  const size_t threads = scope.attaches() ? scope.threads().size() : 1;
  // c2c goes by the times between samples, and more events would need more counters than there are.
  return request.call_graph.reaches_deeper && request.purpose != records::Purpose::c2c &&
         std::ranges::all_of(specs, is_plain) &&
         std::ranges::count_if(events, &records::Event::is_metric) == 1 &&
         (5 * threads + 2) * scope.cpus.size() + 128 < descriptors.rlim_cur;
}

void add_stack_streams(std::vector<EventSpec>& specs, const Request& request, StreamRings rings,
                       Notices& notices) {
  const StreamPlan plan = plan_streams(specs.front(), request, rings);
  if (const u64 rate = plan.shallow + plan.deep;
      rate < specs.front().event.attr.sample_freq * 9 / 10) {
    say_rate_is_lower(rate, rings.copies, request, notices);
  }
  const size_t count = specs.size();
  for (records::EventIndex main = 0; main < count; ++main) {
    specs[main].event.attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
    const auto stream = [&](Role role, u64 frequency, u64 size) {
      EventSpec spec = specs[main];
      spec.event.stream = {role, main, frequency};
      spec.event.attr.sample_freq = frequency;
      spec.event.attr.sample_stack_user = size;
      if (role != Role::shallow) copy_tracking({}, spec.event.attr);
      if (role == Role::dense) spec.event.attr.enable_on_exec = 0;
      return spec;
    };
    const u64 usual_size = specs[main].event.attr.sample_stack_user;
    if (plan.shallow == 0) {
      specs[main] = stream(Role::shallow, plan.deep, plan.deep_size);
      continue;
    }
    specs.push_back(stream(Role::deep, plan.deep, plan.deep_size));
    if (plan.dense != 0) specs.push_back(stream(Role::dense, plan.dense, plan.deep_size));
    if (plan.backstop != 0) specs.push_back(stream(Role::backstop, plan.backstop, usual_size));
    specs[main] = stream(Role::shallow, plan.shallow, usual_size);
  }
}

void fit_rate_to_ring(std::vector<EventSpec>& specs, const Request& request, size_t ring_size,
                      Notices& notices) {
  if (!request.call_graph.reaches_deeper || request.ring_bytes) return;
  const double excess =
      static_cast<double>(bytes_per_second(specs)) * ample_pause / static_cast<double>(ring_size);
  for (EventSpec& spec : specs) {
    perf_event_attr& attr = spec.event.attr;
    if (excess <= 1 || attr.freq == 0 || has_chosen_rate(spec, request)) continue;
    attr.sample_freq =
        std::max<u64>(static_cast<u64>(static_cast<double>(attr.sample_freq) / excess), 1);
    say_rate_is_lower(attr.sample_freq, ring_size, request, notices);
  }
}

records::Event described_event(const std::vector<EventSpec>& specs, records::EventIndex index) {
  records::Event event = specs[index].event;
  for (const EventSpec& other : specs) {
    const std::optional<records::StackStream>& stream = other.event.stream;
    if (stream && stream->main == index && stream->role == Role::deep) {
      event.attr.sample_freq += stream->frequency;
    }
  }
  return event;
}

}  // namespace hotline::capture
