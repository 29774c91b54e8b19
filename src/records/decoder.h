#pragma once

#include <optional>
#include <span>
#include <vector>

#include "records/sample_record.h"

namespace hotline::records {

// Reads records by the layouts that their events ask for. Any thread may call it.
class Decoder {
 public:
  // `events` must outlive it, and not be empty.
  explicit Decoder(std::span<const Event> events);

  std::optional<EventIndex> event_with_id(u64 id) const;

  // Zero for a record that carries no time, or is too short to.
  u64 time_of(Record record) const {
    if (record.type() == RecordType::sample && common_time_offset_ != 0) [[likely]] {
      return word_at(record, common_time_offset_);
    }
    return find_time(record);
  }

  // A sample's tid, if it is in the usual place. Good enough for fetching ahead.
  i32 guess_tid(Record record) const {
    if (common_time_offset_ == 0) return SampleId::unknown;
    return static_cast<i32>(word_at(record, common_time_offset_ - sizeof(u64)) >> 32);
  }

  // Overwrites `sample`, which is large enough to be worth reusing. Throws Malformed.
  void decode_sample(Record record, SampleRecord& sample) const;

  // The trailer of a kernel record other than a sample. Throws Malformed.
  SampleId decode_sample_id(Record record) const;

 private:
  struct IdEntry {
    u64 id;
    EventIndex event;
  };

  static u64 word_at(Record record, size_t offset) {
    return offset + sizeof(u64) <= record.size() ? load<u64>(&record.bytes()[offset]) : 0;
  }

  std::optional<EventIndex> event_of(Record record) const;
  u64 find_time(Record record) const;

  std::span<const Event> events_;
  std::vector<IdEntry> ids_;        // Sorted by id.
  size_t sample_id_offset_ = 0;     // From a sample's start; zero if it has no id.
  size_t trailer_id_distance_ = 0;  // From another record's end; zero if it has no id.
  size_t common_time_offset_ = 0;   // Zero unless all events put a sample's time in one place.
};

// All since the counter was opened. What its `read_format` does not ask for is zero.
struct CounterReading {
  u64 id = 0;
  u64 value = 0;
  u64 lost = 0;
  u64 time_enabled = 0;
  u64 time_running = 0;  // Less than that, if it had to wait for room in the PMU.
};

// The counters in what a sample, a READ record or read(2) gave: one, or those of a whole group.
void counter_readings(u64 read_format, Bytes values, std::vector<CounterReading>& readings);

}  // namespace hotline::records
