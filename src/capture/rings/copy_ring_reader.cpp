#include "capture/rings/copy_ring_reader.h"

#include <bit>
#include <utility>

#include "base/monotonic_time.h"
#include "records/record.h"

namespace hotline::capture {
namespace {

constexpr size_t word_bytes = sizeof(u64);
// A call chain of the kernel's usual limit, and all the other fields.
constexpr size_t most_bytes_beside_copy = 1536;

size_t offset_after(const records::Event& event, u64 fields) {
  return records::Record::header_size + std::popcount(event.attr.sample_type & fields) * word_bytes;
}

}  // namespace

CopyRingReader::CopyRingReader(std::span<const records::Event> events, size_t ring_count)
    : coverage_(ring_count) {
  constexpr u64 before_time = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
  constexpr u64 before_period = before_time | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
  time_offset_ = offset_after(events.front(), before_time);
  period_offset_ = offset_after(events.front(), before_period);
  register_bytes_ = std::popcount(events.front().attr.sample_regs_user) * word_bytes;
  for (const records::Event& event : events) {
    largest_sample_ =
        std::max(largest_sample_, event.attr.sample_stack_user + most_bytes_beside_copy);
    if (event.has(PERF_SAMPLE_RAW)) ids_with_raw_.insert(event.ids.begin(), event.ids.end());
    has_backstop_ |= event.stream && event.stream->role == records::StackStream::Role::backstop;
  }
}

void CopyRingReader::mark_from_now(u16 marks) {
  earlier_marks_ = std::exchange(marks_, marks);
  marks_since_ = monotonic_time();
}

BlockPool::Room CopyRingReader::take(size_t number, Ring& ring, u32 one_in, BlockPool& pool) {
  Coverage& coverage = coverage_[number];
  const size_t waiting = ring.waiting();
  // Past this point, the kernel may have refused a large sample and taken a small one.
  const size_t sure = ring.size() - largest_sample_;
  const size_t end = !has_backstop_ ? waiting : one_in == 0 ? 0 : std::min(waiting, sure);
  BlockPool::Room room = pool.reserve(waiting);
  size_t kept = 0;
  for (size_t next = 0; next < end;) {
    const auto header = std::bit_cast<perf_event_header>(ring.word_at(next));
    if (header.type == PERF_RECORD_SAMPLE) {
      const u64 time = ring.word_at(next + time_offset_);
      coverage.last_sample_time = std::max(coverage.last_sample_time, time);
      latest_thread_ = ring.word_at(next + time_offset_ - word_bytes) >> 32;
      const u32 weight = has_backstop_ ? one_in : 1;
      if (!coverage.gap.contains(time) && (weight == 1 || random_() % weight == 0)) {
        kept += copy_sample(ring, next, header.size, weight, &room.bytes[kept]);
      }
    } else if (header.type != PERF_RECORD_LOST || !has_backstop_) {
      ring.peek(next, room.bytes.subspan(kept, header.size));
      kept += header.size;
    }
    next += header.size;
  }
  ring.release(waiting);

  // The ring may also have filled while it was being read.
  if (has_backstop_ && (one_in == 0 || waiting + ring.waiting() > sure)) {
    coverage.earlier_gap = coverage.gap;
    coverage.gap = {std::max(coverage.last_sample_time, coverage.gap.until), monotonic_time()};
  }
  pool.give_back(waiting - kept);
  room.bytes = room.bytes.first(kept);
  return room;
}

// After the period come the chain, any raw field, the registers, the copy's size, the copy, how
// much of that is filled, and any other fields. Returns the size of what it wrote.
size_t CopyRingReader::copy_sample(const Ring& ring, size_t offset, size_t size, u32 weight,
                                   u8* output) const {
  const auto word = [&](size_t place) { return ring.word_at(offset + place); };
  const size_t chain = period_offset_ + word_bytes;
  size_t registers = chain + (1 + word(chain)) * word_bytes;
  if (!ids_with_raw_.empty() && ids_with_raw_.contains(word(records::Record::header_size))) {
    registers += sizeof(u32) + static_cast<u32>(word(registers));
  }
  const size_t copy = registers + 2 * word_bytes + (word(registers) != 0 ? register_bytes_ : 0);
  const u64 reserved = word(copy - word_bytes);
  // A size of zero would mean that no count of filled bytes follows.
  const u64 filled =
      reserved == 0 ? 0 : std::max<u64>(align_up(word(copy + reserved), word_bytes), word_bytes);
  const size_t rest = size - copy - reserved;
  ring.peek(offset, {output, copy + filled});
  ring.peek(offset + copy + reserved, {output + copy + filled, rest});

  auto header = std::bit_cast<perf_event_header>(word(0));
  header.size = static_cast<u16>(copy + filled + rest);
  header.misc |= word(time_offset_) > marks_since_ ? marks_ : earlier_marks_;
  const u64 period = word(period_offset_) * weight;
  std::memcpy(output, &header, sizeof header);
  std::memcpy(output + period_offset_, &period, sizeof period);
  std::memcpy(output + copy - word_bytes, &filled, sizeof filled);
  return header.size;
}

bool CopyRingReader::is_needed(size_t number, Bytes sample) const {
  const u64 time = load<u64>(&sample[time_offset_]);
  return coverage_[number].gap.contains(time) || coverage_[number].earlier_gap.contains(time);
}

}  // namespace hotline::capture
