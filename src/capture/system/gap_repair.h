#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "base/flat_map.h"
#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// Keeps a gap in the records from spoiling the rest of a run.
//
// What a full ring drops may include the birth of a thread, a mapping or an exit. Later samples
// would then have no names or wrong ones, and the dead would be remembered for ever. So after a
// gap, each process is described anew from /proc just before its next sample, and threads that have
// vanished get their EXIT. Until the first gap there is nothing to do.
class GapRepair {
 public:
  // `events` are those of a live run, and must outlive it.
  explicit GapRepair(std::span<const records::Event> events);

  // Any thread: a gap has just ended that no LOST record will tell of.
  void note_gap();

  // `batch` with the added records, valid until the next call.
  records::Batch repair(records::Batch batch);

 private:
  struct KnownThread {
    i32 pid = 0;
    u64 as_of_gap = 0;  // Its process is known rightly if this is the latest.
    u64 gone_at = 0;    // Zero while it is thought to be alive.
    bool had_exit = false;
  };

  bool marks_gap(records::Record record) const;
  bool passes_noted_gap();
  void follow(records::Record record);
  void follow_sample(records::Record sample);
  void describe(i32 pid);
  void forget_the_dead();
  records::SampleId own_id() const;
  void insert(ByteBuffer records);

  const records::Event& tracking_;
  records::Decoder decoder_;
  std::atomic<u64> noted_gap_time_ = 0;  // Zero once the records have passed it.
  bool gap_is_due_ = false;
  u64 gaps_ = 0;
  u64 gaps_at_last_sweep_ = 0;
  u64 now_ = 0;  // The time of the newest record.
  u64 last_gap_time_ = 0;
  u64 last_sweep_time_ = 0;
  FlatMap<i32, KnownThread> threads_;
  std::vector<records::Record> repaired_;
  std::deque<ByteBuffer> added_;
};

}  // namespace hotline::capture
