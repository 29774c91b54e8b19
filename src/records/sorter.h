#pragma once

#include <array>
#include <memory>
#include <vector>

#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::records {

// Puts records in time order without copying them.
//
// Each ring is in order, but rings are read one after another. After a pass over all of them (a
// round), nothing older than the newest record of the round before can still be on its way, so
// everything up to that time is released:
//
//   round 1:  CPU 0: 1 4 6   CPU 1: 2 3 7     releases nothing
//   round 2:  CPU 0: 8 9     CPU 1: 5 10      releases 1 2 3 4 5 6 7
//
// Neighbouring records that are in order form a run, and releasing merges runs. Records of equal
// time keep their order, and one with no time goes out first.
class Sorter {
 public:
  // Small enough that a batch's records are still in the cache when they are decoded.
  static constexpr size_t most_records_in_batch = 1024;

  // Keeps the memory of records alive.
  using Owner = std::shared_ptr<const void>;

  // With more than `capacity` bytes waiting, the older half goes out before its round has ended.
  explicit Sorter(const Decoder& decoder, size_t capacity = size_t{256} << 20)
      : decoder_(decoder), capacity_(capacity) {}

  // `records` are whole, and lie end to end. Returns the time of the last.
  u64 add(Bytes records, const Owner& owner);
  void add(Record record, const Owner& owner) { add(record.bytes(), owner); }

  void end_round();

  // Releases all that has been added.
  void flush();

  // The next released records, valid until the next call. Empty when there are none for now.
  Batch next_batch();

 private:
  struct Run {
    const u8* next = nullptr;
    const u8* end = nullptr;
    Owner owner;
  };
  // A run's turn: from the top, its next record's time, its number and its place in `runs_`.
  using Turn = __uint128_t;

  static u64 time_in(Turn turn) { return turn >> 64; }
  void start_run(Record record, u64 time, const Owner& owner);
  void close_run();
  bool may_release(u64 time) const;
  void release_oldest_records();
  void replace_first_turn(Turn turn);

  const Decoder& decoder_;
  size_t capacity_;
  size_t waiting_bytes_ = 0;
  bool over_capacity_ = false;

  Run open_run_;
  u64 first_time_ = 0;
  u64 last_time_ = 0;
  u32 runs_closed_ = 0;
  std::vector<Run> runs_;
  std::vector<u32> free_runs_;
  std::vector<Turn> turns_;  // A heap, oldest on top.

  u64 newest_time_ = 0;
  u64 previous_round_time_ = 0;
  u64 release_time_ = 0;

  std::array<Record, most_records_in_batch> batch_;
  size_t batch_size_ = 0;
  std::vector<Owner> batch_owners_;
};

}  // namespace hotline::records
