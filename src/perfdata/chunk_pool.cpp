#include "perfdata/chunk_pool.h"

#include <sys/mman.h>

namespace hotline::perfdata {

void ChunkPool::add_slab() {
  Slab& slab = *slabs_.emplace_back(std::make_unique_for_overwrite<Slab>());
  madvise(&slab, sizeof slab, MADV_HUGEPAGE);
  for (Chunk& chunk : slab.chunks) free_.push_back(&chunk);
}

std::shared_ptr<Chunk> ChunkPool::take() {
  std::unique_lock taking(mutex_);
  if (free_.empty()) add_slab();
  Chunk* chunk = free_.back();
  free_.pop_back();
  taking.unlock();
  return {chunk, [this](Chunk* used) {
            const std::lock_guard lock(mutex_);
            free_.push_back(used);
          }};
}

size_t ChunkPool::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return slabs_.size() * sizeof(Slab) - free_.size() * sizeof(Chunk);
}

}  // namespace hotline::perfdata
