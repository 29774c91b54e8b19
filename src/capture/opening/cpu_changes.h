#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "capture/opening/event_set.h"
#include "capture/rings/declared_ids.h"

namespace hotline::capture {

// The offline CPUs that may be switched on, and that take `specs` on a thread meanwhile.
std::vector<u32> standby_cpus(const std::vector<EventSpec>& specs);

// Follows the CPUs that go offline or come online during a run, and says so in notices.
//
// An event on a thread outlives all that, and can be opened on an offline CPU beforehand. An event
// on a whole CPU cannot: it is refused while the CPU is offline, and dead for good once the CPU has
// been, as all but one are at each suspend. So those are opened anew, with a ring of their own.
class CpuChanges {
 public:
  static constexpr std::chrono::milliseconds interval{250};

  // What was opened at the start. All of it must outlive this.
  struct Opening {
    const Scope& scope;
    const std::vector<EventSpec>& specs;
    const CpuRings& rings;
    EventSet& events;
    RingSize ring_size;
  };

  // `on_gap` is called when a CPU has run for a while with nobody listening.
  CpuChanges(const Opening& opening, std::function<void()> on_gap, Notices& notices);

  // The ring reader's thread, on each pass: appends the records of the CPUs that were opened anew.
  void collect(ByteBuffer& output);
  u64 lost_records() const;

 private:
  // For each online CPU, a number that differs each time that it comes online.
  using Lives = std::map<u32, u64>;

  struct LateCpu {
    CpuRings ring;
    EventSet events;
    DeclaredIds declared_ids;
  };

  static Lives current_lives();
  void look();
  // False if it is too early.
  bool welcome(u32 cpu);
  LateCpu open_on(u32 cpu) const;
  static void take_records(const LateCpu& late, ByteBuffer& output);
  void report(u32 cpu, Severity severity, const std::string& what);

  Opening opening_;
  std::function<void()> on_gap_;
  Notices& notices_;
  Lives lives_;
  std::chrono::steady_clock::time_point next_look_;
  std::map<u32, LateCpu> late_;
  u64 lost_in_earlier_lives_ = 0;
  std::map<std::string, std::set<u32>> reported_;  // By what befell them.
};

}  // namespace hotline::capture
