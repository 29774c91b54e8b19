#include "perfdata/chunk_pool.h"

namespace hotline::perfdata {

std::shared_ptr<Chunk> ChunkPool::take() {
  Chunk* chunk = nullptr;
  if (const std::lock_guard lock(mutex_); free_.empty()) {
    chunk = all_.emplace_back(std::make_unique_for_overwrite<Chunk>()).get();
  } else {
    chunk = free_.back();
    free_.pop_back();
  }
  return {chunk, [this](Chunk* used) {
            const std::lock_guard lock(mutex_);
            free_.push_back(used);
          }};
}

size_t ChunkPool::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return (all_.size() - free_.size()) * sizeof(Chunk);
}

}  // namespace hotline::perfdata
