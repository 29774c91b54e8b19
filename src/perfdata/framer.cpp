#include "perfdata/framer.h"

#include <algorithm>

#include "base/error.h"
#include "perfdata/field_reader.h"

namespace hotline::perfdata {
namespace {

constexpr u32 first_tool_record = static_cast<u32>(records::RecordType::header_attr);

// Unknown types are skipped, but no recorder has one this high. Text and zeros fail the test.
bool is_plausible(const perf_event_header& header) {
  return header.size >= sizeof header && header.type != 0 && header.type <= 0xffff;
}

}  // namespace

std::span<u8> Framer::space() {
  if (!chunk_ || end_ == chunk_->end()) {
    std::shared_ptr<Chunk> fresh = pool_.take();
    end_ = std::copy(next_, end_, fresh->begin());
    next_ = fresh->begin();
    chunk_ = std::move(fresh);
  }
  return {end_, chunk_->end()};
}

inline perf_event_header Framer::header_at(const u8* start) const {
  const auto header = load<perf_event_header>(start);
  if (!swapped_) return header;
  return {byte_swapped(header.type), byte_swapped(header.misc), byte_swapped(header.size)};
}

Block Framer::take_block() {
  u8* const start = next_;
  u8* next = start;
  records::SizeGuess size;
  while (static_cast<size_t>(end_ - next) >= sizeof(perf_event_header)) {
    const perf_event_header header = header_at(next);
    const bool ordinary = header.type < first_tool_record && is_plausible(header);
    if (!ordinary && next != start) break;
    if (!is_plausible(header)) throw Malformed("what follows is not a record");
    if (header.size > end_ - next) break;
    if (swapped_) std::memcpy(next, &header, sizeof header);
    next += size.confirmed(header.size);
    if (!ordinary) break;
  }
  next_ = next;
  if (next == start) return {};
  return {chunk_, {start, next}};
}

Bytes Framer::take_bytes(u64 most) {
  const Bytes bytes(next_, std::min<u64>(most, buffered()));
  next_ += bytes.size();
  return bytes;
}

}  // namespace hotline::perfdata
