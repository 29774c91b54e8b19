#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "records/event.h"
#include "records/record.h"

namespace hotline::ingest {

// Without stacks, most samples differ from an earlier one only in time and period. Counting
// commutes, so only the first need pass the stages at once. Its repeats are added up here, and pass
// as one before any other kind of record can change what they mean.
class Repeats {
 public:
  // The record has the time of the last, and in any field for the period, their sum.
  using Taker = std::function<void(records::Record sum, u64 samples)>;

  // Their samples have one layout, with nothing in it that seldom repeats.
  static bool suit(std::span<const records::Event> events);
  Repeats(const records::Event& event, Taker taker);

  // Adds up the first records of `batch` that repeat a remembered sample, and returns how many.
  size_t absorb(std::span<const records::Record> batch);
  void remember(records::Record sample);
  // Hands over the sums, and forgets every sample.
  void release();

 private:
  static constexpr size_t most_words = 7;
  static constexpr size_t slot_count = 1 << 16;

  struct alignas(64) Sum {
    std::array<u64, most_words> record{};
    u64 samples = 0;

    const u8* start() const { return reinterpret_cast<const u8*>(record.data()); }
  };
  // In words. A field that samples lack is at zero, where the header is.
  struct Places {
    size_t address;  // The thread and the time follow it.
    size_t id;
    size_t cpu;
    size_t period;
    size_t end;
  };

  static u16 first_slot_of(const u8* record, const Places& places);
  void note_thread(const u8* sample);

  Places places_;
  Taker taker_;
  std::vector<Sum> sums_{1};                               // The first is unused.
  std::vector<u16> slots_ = std::vector<u16>(slot_count);  // Indexes of those.
  FlatMap<i32, i32> pids_;                                 // Of those, by tid.
};

}  // namespace hotline::ingest
