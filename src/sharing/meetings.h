#pragma once

#include <vector>

#include "sharing/access.h"

namespace hotline::sharing {

// What came between an access and the same thread's last one to the line.
struct Meeting {
  bool company = false;       // Another CPU has been on the line lately, whatever it did.
  bool sampled = false;       // A conflicting access was sampled in between.
  bool watched = false;       // A watchpoint caught a busy writer in between.
  bool starts_burst = false;  // This is the first hit in a while to show a busy writer.
  bool overlapped = false;    // The conflict was over some of the same bytes.
};

// Tells threads that use one line at once from threads that take turns.
class MeetingDetector {
 public:
  // Takes the accesses to the line in time order.
  Meeting observe(const Access& access);

 private:
  struct Visitor {
    // What other CPUs have done to the line since its last sample.
    ByteMask foreign_reads = 0;
    ByteMask foreign_writes = 0;
    ByteMask watched_writes = 0;
    u64 last_seen = 0;
    u64 last_sample = 0;
    u64 usual_gap = 0;
    u64 last_hit = 0;
    u32 quick_hits = 0;  // In a row, on one word.
    u32 thread = 0;
    u32 run_time = 0;  // At its last sample.
    i32 cpu = 0;
    int short_gap_majority =
        0;  // How far its gaps of one tick have lately outnumbered longer ones.
    u8 hit_offset = 0;
    bool writer_ran_on = false;  // The watched one has had its CPU since that sample.
  };

  Visitor& visitor_for(u32 thread);
  static bool continues_busy_run(Visitor& visitor, const Access& hit);
  static bool is_pause(Visitor& visitor, u64 gap, u64 tick);
  Meeting close_gap(Visitor& visitor, const Access& sample) const;

  std::vector<Visitor> visitors_;
  u64 reach_ = 0;
  u64 last_burst_ = 0;
  bool burst_has_met_ = false;
};

}  // namespace hotline::sharing
