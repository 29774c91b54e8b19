#pragma once

// The system call, and what can be asked of the descriptors that it returns.

#include "base/file.h"
#include "records/decoder.h"

namespace hotline::capture {

// Where an event counts.
struct Place {
  static constexpr i32 any = -1;
  static constexpr i32 self = 0;

  i32 tid = any;
  i32 cpu = any;
  int cgroup = -1;  // The descriptor of its folder, instead of a thread.
};

struct Opened {
  Descriptor descriptor;
  int failure = 0;  // The errno value, if there is no descriptor.
};

Opened open_event(const records::Event& event, Place place, const Descriptor& group_leader = {});

// A disabled event that counts nothing, in user mode: the least that can be asked for.
records::Event dummy_event();

// All of a run's events use the clock that JIT runtimes stamp their code with.
void use_monotonic_clock(perf_event_attr& attr);

// Its copies in child threads follow.
void switch_event(const Descriptor& event, bool on);

// The id that the event's records carry.
u64 id_of(const Descriptor& event);

// For an event whose samples hotline makes: an id that no other will have. Throws Error.
u64 unused_event_id();

// For a pinned event: whether the PMU has ever had no room for it.
bool has_been_evicted(int event);

// The event's own reading, also if it is in a group. `read_format` has PERF_FORMAT_ID.
records::CounterReading read_counter(const Descriptor& event, u64 read_format);

}  // namespace hotline::capture
