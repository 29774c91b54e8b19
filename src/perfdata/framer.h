#pragma once

#include <memory>
#include <span>

#include "perfdata/chunk_pool.h"
#include "records/record.h"

namespace hotline::perfdata {

// Whole records, end to end, with their headers in this machine's byte order: either some of the
// kernel's, or one of the recorder's.
struct Block {
  std::shared_ptr<const void> owner;
  std::span<u8> bytes;
  ByteBuffer payload;  // The tracing data that follows a record of that type.

  bool empty() const { return bytes.empty(); }
  records::Record first() const { return records::Record(bytes.data()); }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (size_t offset = 0; offset < bytes.size();) {
      const records::Record record(&bytes[offset]);
      offset += record.size();
      visit(record);
    }
  }
};

// Finds the records in bytes that arrive in pieces of any size.
class Framer {
 public:
  Framer(ChunkPool& pool, bool swapped) : pool_(pool), swapped_(swapped) {}

  // Where the next bytes go, and then how many did. Take all the blocks first.
  std::span<u8> space();
  void filled(size_t size) { end_ += size; }

  // Empty until a whole record has arrived. Throws Malformed at bytes that cannot be a record.
  Block take_block();

  // Up to `most` bytes that are not records, valid until the next call.
  Bytes take_bytes(u64 most);

  size_t buffered() const { return end_ - next_; }

 private:
  perf_event_header header_at(const u8* start) const;

  ChunkPool& pool_;
  bool swapped_;
  std::shared_ptr<Chunk> chunk_;
  u8* next_ = nullptr;
  u8* end_ = nullptr;
};

}  // namespace hotline::perfdata
