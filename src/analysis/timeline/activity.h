#pragma once

#include <deque>

#include "analysis/filter.h"
#include "profile/timed_run.h"

namespace hotline::analysis {

// What each thread did when, by function: what pictures and findings are made from. It never
// changes, so any thread may read it.
struct Activity {
  static constexpr u32 none = ~u32{0};

  // Running time, about `time`.
  struct Moment {
    u64 time = 0;
    float length = 0;
    u32 call = none;
    u32 thread = 0;
  };

  struct Wait {
    profile::TimeRange range;
    u32 call = none;
    u32 thread = 0;
    std::string_view what;  // "CPU", "mutex Registry::mu"
  };

  // A function, and the way to it.
  struct Call {
    u32 function = none;
    u32 caller = none;
    u32 shown = none;  // The function that a lane shows for it: the nearest of the user's own.
  };

  struct Thread {
    i32 tid = 0;
    std::string_view name;
    u32 process = 0;  // Indexes `processes`.
    bool is_parked = false;
    double cpu_time = 0;
    profile::TimeRange seen;
  };

  struct Process {
    i32 pid = 0;
    u32 parent = none;
    std::string command_line;  // Both are raw.
    std::string brief;
    profile::TimeRange life;  // Within the run.
    double cpu_time = 0;
  };

  profile::SharedTimedRun run;
  profile::MetricIndex metric = 0;
  profile::TimeRange span;
  // Nothing shorter can be told: a bucket, or some samples.
  u64 resolution = 0;
  bool has_waits = false;
  std::vector<Moment> moments;  // In the order of time.
  std::vector<Wait> waits;
  std::vector<Call> calls;  // Callers come first.
  std::vector<NamedFrame> functions;
  std::vector<Thread> threads;
  std::vector<Process> processes;  // Parents come first.

  std::span<const Moment> moments_in(profile::TimeRange range) const;
  // By call: whether one of the functions is under way.
  std::vector<bool> calls_within(const std::function<bool(const NamedFrame&)>& is_wanted) const;
  std::string_view name_of(u32 function) const { return names[function]; }

  std::deque<std::string> names;  // Of the functions. Raw.
};

using SharedActivity = std::shared_ptr<const Activity>;

// Remembers names from one snapshot of a run to the next. One thread at a time may call, and not
// the screen's.
class ActivityFinder {
 public:
  // Of the threads that `filter` admits.
  SharedActivity find(profile::SharedTimedRun run, profile::MetricIndex metric,
                      const Filter& filter);

 private:
  std::optional<FrameNames> names_;
};

}  // namespace hotline::analysis
