#pragma once

#include <chrono>
#include <list>
#include <vector>

#include "capture/opening/event_set.h"
#include "capture/rings/declared_ids.h"
#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// Attaches to the processes that a user gets from elsewhere during a run: a new login, a cron job,
// a service that restarts.
//
// Those that a sampled process starts inherit its events, and would count twice if they got more.
// The kernel tells of each in a FORK record. So a process is a newcomer if it is in /proc, and the
// records that reach past that moment have not mentioned it.
class Newcomers {
 public:
  // Call it once the user's present processes are being sampled. The arguments must outlive it.
  Newcomers(const Scope& scope, const std::vector<EventSpec>& specs, const CpuRings& rings,
            const records::RunDescription& run, DeclaredIds& declared_ids, Notices& notices);

  // Takes each batch of the run.
  void follow(records::Batch batch);

  // Between batches. Returns the processes that are sampled from now on.
  std::vector<i32> attach_if_due();

 private:
  using Clock = std::chrono::steady_clock;

  bool attach(i32 pid);

  const Scope& scope_;
  const std::vector<EventSpec>& specs_;
  const CpuRings& rings_;
  DeclaredIds& declared_ids_;
  Notices& notices_;

  records::Decoder decoder_;
  FlatSet<i32> known_;         // Sampled, or found to be out of reach.
  std::vector<i32> suspects_;  // Unknown at the last look.
  bool has_caught_up_ = false;
  bool records_were_lost_ = false;
  Clock::time_point last_look_ = Clock::now();
  std::list<EventSet> attached_;
};

}  // namespace hotline::capture
