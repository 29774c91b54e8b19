#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/flat_map.h"
#include "base/notices.h"
#include "capture/events/event_spec.h"
#include "capture/opening/cpu_rings.h"
#include "capture/opening/perf_event.h"
#include "capture/opening/scope.h"
#include "records/stack_depth.h"

namespace hotline::capture {

// The open descriptors of a run: one for each event, thread and CPU, all writing to the CPU's ring.
//
// Names depend on hearing of every mapping that a sampled thread can see, including those made on
// a CPU or by a thread that is not sampled. Where the first event does not cover all that, writes
// to the ring of copies or may be paused, a dummy event does the tracking instead. Its records go
// under the first event's name.
class EventSet {
 public:
  struct Pausing {
    bool is_possible;
    bool from_start;
  };

  // Opens them, disabled, and adds their ids to `specs`. Throws Error.
  EventSet(std::vector<EventSpec>& specs, const Scope& scope, const CpuRings& rings,
           Notices& notices, Pausing pausing = {});

  // Events on a launched command wait for its exec instead.
  void enable() const;
  void disable() const;
  // Only the sampling, and only if pausing is possible. Threads and mappings are still heard of.
  void set_paused(bool is_paused);
  // For good.
  void disable_on(u32 cpu);
  void disable_evidence() const;
  // Runs only the timers that suit such stacks. False if there is no choice of streams.
  bool choose_streams(records::StackDepth depth);

  // The kernel switches a pinned event off for good, and in silence, once the PMU has no room.
  void report_evicted(Notices& notices) const;

  // An event on an attached thread that may still be running, which hangs up once that thread and
  // its heirs have exited; -1 when none is left.
  int running_target() const { return running_.empty() ? -1 : running_.back(); }
  // Moves running_target() past those that have hung up.
  bool targets_have_exited();

  bool samples(i32 tid) const { return sampled_threads_.contains(tid); }
  size_t size() const { return events_.size(); }
  // Whether the kernel keeps the count that lost_records() gives.
  bool counts_losses() const;
  u64 lost_records() const;
  // Whether another stream makes up for what the rings of copies lose.
  bool has_backstop() const;

  struct Reading {
    records::EventIndex event = 0;
    Place place;
    records::CounterReading counter;
  };
  // One for each descriptor that samples.
  std::vector<Reading> read_samplers() const;

  // For DoubleCountFilter.
  const FlatMap<i32, std::vector<u64>>& late_threads() const { return late_threads_; }

 private:
  class Opener;

  struct OpenEvent {
    Descriptor descriptor;
    std::optional<records::EventIndex> sampler;  // Empty for the dummy event.
    Place place;
    u64 read_format = 0;
    bool needs_enabling = false;
    bool has_backstop = false;                             // What it cannot write is no loss.
    std::optional<records::StackStream::Role> timer_role;  // If choose_streams() may switch it.
    bool runs_unless_paused = false;
  };

  bool can_pause_;
  bool is_paused_;
  std::vector<OpenEvent> events_;
  std::vector<int> running_;
  FlatSet<i32> sampled_threads_;
  std::vector<int> evidence_;
  std::vector<std::pair<int, std::string>> pinned_;
  FlatMap<i32, std::vector<u64>> late_threads_;
};

}  // namespace hotline::capture
