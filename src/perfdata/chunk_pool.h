#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "base/integers.h"

namespace hotline::perfdata {

// Holds several of the largest records, and still fits in a core's own cache.
using Chunk = std::array<u8, 256 << 10>;

// Buffers that come back when their last record has been used, so that reading touches no new
// memory. It must outlive them. Any thread may call.
class ChunkPool {
 public:
  std::shared_ptr<Chunk> take();
  size_t bytes_in_use() const;

 private:
  // One huge page, which costs one fault where ordinary pages would cost 512.
  struct alignas(2 << 20) Slab {
    std::array<Chunk, 8> chunks;
  };

  void add_slab();

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Slab>> slabs_;
  std::vector<Chunk*> free_;
};

}  // namespace hotline::perfdata
