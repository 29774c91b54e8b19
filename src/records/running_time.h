#pragma once

// A PMU with too few counters lets its events take turns, or never runs a group at all. Samples do
// not show that. So hotline stores it as a READ record that belongs to no thread.

#include <optional>

#include "records/decoder.h"

namespace hotline::records {

// In nanoseconds since the start, summed over threads or CPUs, and over the types of core.
struct RunningTime {
  u64 enabled = 0;
  u64 running = 0;

  double share() const { return enabled == 0 ? 1 : static_cast<double>(running) / enabled; }
};

constexpr u64 running_time_fields = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

// The event's `read_format` must have those fields.
void encode_running_time(const Event& event, RunningTime time, ByteBuffer& output);

// Nothing for a READ record of perf's, which is about one thread. Throws Malformed.
std::optional<RunningTime> decode_running_time(Record record, const Event& event);

}  // namespace hotline::records
