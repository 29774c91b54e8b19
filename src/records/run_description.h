#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/architecture.h"
#include "base/build_id.h"
#include "records/event.h"
#include "records/record.h"

namespace hotline::records {

struct NumaNode {
  u32 number = 0;
  u64 total_memory_kb = 0;
  u64 free_memory_kb = 0;
  std::string cpus;  // "0-3,8"
};

// Physical memory that belongs to one NUMA node.
struct MemoryRange {
  u64 start = 0;
  u64 end = 0;
  u32 node = 0;

  bool operator==(const MemoryRange&) const = default;
};

struct PmuMapping {
  u32 type = 0;
  std::string name;
};

// One moment by two clocks, in nanoseconds: it turns the times of samples into times of day.
struct ClockReference {
  u32 clock_id = 0;  // The samples' clock: CLOCK_MONOTONIC, say.
  u64 time_of_day = 0;
  u64 clock_time = 0;
};

// The build id that a file had when it was sampled.
struct RecordedBuildId {
  std::string path;
  BuildId id;
  CpuMode mode = CpuMode::user;
};

struct ThreadId {
  i32 pid = 0;
  i32 tid = 0;
};

// What a recording was made for. Those of perf, and of hotline's first release, do not say.
enum class Purpose { unstated, profile, c2c };

// What is known about a run apart from its records. Whatever was not recorded is empty.
struct RunDescription {
  std::vector<Event> events;
  Purpose purpose = Purpose::unstated;
  bool is_gated = false;  // Only chosen parts of the run were sampled.

  // The processes are on this machine now, so /proc and the running kernel describe them.
  bool live = false;
  // Live only: stacks that outgrow their copies may be completed from what else is seen of the
  // thread.
  bool completes_stacks = false;
  // Live only: the mean time between looks at threads that wait, and at those that run Python.
  std::chrono::milliseconds look_pause{1};
  // Live wall-clock runs only: the threads that were there when sampling began, and when that was.
  std::vector<ThreadId> attached_threads;
  u64 attached_time = 0;
  // Switch records may also be of threads that are neither those nor their heirs.
  bool has_bystanders = false;

  std::string machine;  // As uname -m prints it.
  std::string hostname;
  std::string os_release;
  std::string recorder_version;
  std::string cpu_description;
  std::string cpu_id;
  u32 cpus_online = 0;
  u32 cpus_available = 0;
  u64 total_memory_kb = 0;
  std::vector<std::string> command_line;
  std::vector<NumaNode> numa_nodes;
  std::vector<MemoryRange> memory_ranges;  // Sorted, with neighbours merged.
  std::vector<PmuMapping> pmus;
  std::vector<RecordedBuildId> build_ids;
  // The formats of the tracepoints, as perf stores them.
  ByteBuffer tracing_data;
  std::optional<ClockReference> clock_reference;
  std::optional<u64> first_sample_time;
  std::optional<u64> last_sample_time;
  // The date of the recording's file, in nanoseconds.
  std::optional<i64> written_ns;

  std::optional<EventIndex> wall_clock() const {
    const auto found = std::ranges::find_if(events, &Event::is_wall_clock);
    return found == events.end() ? std::nullopt : std::optional<EventIndex>(found - events.begin());
  }

  // The event that tells the CPU time.
  std::optional<EventIndex> timer() const {
    const auto found = std::ranges::find_if(events, &Event::is_clock);
    if (found == events.end()) return std::nullopt;
    return wall_clock().value_or(found - events.begin());
  }

  Architecture architecture() const { return architecture_named(machine); }
};

}  // namespace hotline::records
