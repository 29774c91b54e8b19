#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/integers.h"
#include "records/run_description.h"

namespace hotline::capture {

// What to sample. The first of these that is given counts: pids and tids, user, then whole_system,
// cpus and cgroup, then the command. With none, it is the whole system where that is allowed, and
// otherwise the user's own processes.
struct Target {
  std::vector<i32> pids;
  bool tree = false;  // Also the descendants that `pids` have already.
  std::vector<i32> tids;
  std::string user;  // A name or a number.
  bool whole_system = false;
  std::vector<u32> cpus;
  std::string cgroup;
  // Always launched. Beside another target it only bounds the time.
  std::vector<std::string> command;
  bool inherit = true;  // Follow new threads and children.

  // It says what to sample without the command, which then only bounds the time.
  bool is_named() const {
    return whole_system || !pids.empty() || !tids.empty() || !user.empty() || !cpus.empty() ||
           !cgroup.empty();
  }
};

// Where the launched command's standard streams go: open descriptors, or `nowhere`. A command that
// does not get hotline's own input is also kept away from its terminal, in a session of its own.
struct CommandStreams {
  static constexpr int nowhere = -1;

  int input = 0;
  int output = 1;
  int error = 2;
};

// How the wait for a launched command's own shutdown is shown, and cut short.
struct ShutdownWait {
  // Called once, if the wait is long enough to notice. `process` is like "nginx (pid 4711)".
  std::function<void(const std::string& process)> announce = [](const std::string&) {};
  std::function<bool()> should_kill = [] { return false; };
};

// When the events count, if not from start to end: see gate.h.
struct Gating {
  bool starts_closed = false;
  std::vector<u64> changes;  // It opens and closes in turn, so many nanoseconds after the start.
  std::string control;       // As perf's --control has it: "fd:10,11" or "fifo:ctl,ack".

  bool is_used() const { return starts_closed || !control.empty(); }
};

enum class CallGraphMode { none, frame_pointers, dwarf, lbr };

struct CallGraph {
  CallGraphMode mode = CallGraphMode::none;
  // For dwarf: the bytes of stack to copy, and whether the kernel walks the user's
  // frame pointers as well.
  u32 stack_size = 8192;
  bool walk_frame_pointers = true;
  // The size is only the usual one, and deeper stacks are to be whole too.
  bool reaches_deeper = false;
  u16 most_frames = 0;  // For frame pointers. Zero is the kernel's limit.
};

// What samples carry beside their address, thread, time and period.
struct SampleFields {
  bool cpu = false;
  bool data_address = false;      // With the data source. Implies data_mappings.
  bool room_for_address = false;  // A data address that the kernel leaves at zero.
  bool physical_address = false;  // Left out where it is not allowed.
  bool weight = false;
  bool data_mappings = false;  // Report mappings that are not executable, too.
  u64 user_registers = 0;      // A mask: see registers.h.
  u64 branches = 0;            // PERF_SAMPLE_BRANCH_*
};

struct Request {
  static constexpr u64 default_frequency = 4000;

  records::Purpose purpose = records::Purpose::profile;
  Target target;
  CommandStreams streams;
  // NAME=VALUE: what the command gets beside, or in place of, hotline's own variables.
  std::vector<std::string> environment;

  // Lists in perf's syntax. With none: cycles, or cpu-clock where there is no PMU.
  std::vector<std::string> events;
  std::map<size_t, std::string> filters;  // In ftrace's syntax, by the index of their list.
  bool group = false;                     // Put all the events in one group.
  bool only_user = false;
  bool only_kernel = false;

  std::optional<u64> frequency;
  std::optional<u64> period;  // Overrides the frequency.
  // With neither, the rate is near this: see unaligned_frequency(). Unlike a chosen frequency, it
  // yields to the kernel's limit.
  u64 usual_frequency = default_frequency;

  Gating gating;
  CallGraph call_graph;
  SampleFields fields;
  // Declares one more event, the last, for the hits of LiveSource::watchpoints().
  bool watchpoints = false;
  bool switch_records = false;
  // The one event is `wall-clock`. That takes stack copies, and no other events.
  bool wall = false;

  // See RunDescription. Each look wakes a thread of hotline's, which is most of its cost at a low
  // rate.
  std::chrono::milliseconds look_pause{1};

  std::optional<size_t> ring_bytes;      // For each CPU. By default it suits the rate.
  std::optional<int> realtime_priority;  // SCHED_FIFO, for the thread that reads the rings.
};

}  // namespace hotline::capture
