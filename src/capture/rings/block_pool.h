#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/integers.h"

namespace hotline::capture {

// Hands out room for copied records, from large blocks that come back when their last user lets
// go. Fresh memory would cost a page fault every 4 KB, which is more than the copy itself.
class BlockPool {
 public:
  struct Room {
    std::span<u8> bytes;
    std::shared_ptr<const void> owner;  // Any thread may drop it, even after the pool has gone.
  };

  explicit BlockPool(size_t smallest_block) : smallest_block_(smallest_block) {}

  Room reserve(size_t size);
  // The last `size` bytes of the latest room were not needed.
  void give_back(size_t size) { used_ -= size; }

 private:
  struct Block {
    std::unique_ptr<u8[]> bytes;
    size_t size = 0;
  };
  struct Spares {
    std::mutex mutex;
    std::vector<Block> blocks;
    size_t bytes = 0;

    Block take(size_t block_size);
    void put(Block block);
  };

  size_t smallest_block_;
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
  std::shared_ptr<Block> current_;
  size_t used_ = 0;
};

}  // namespace hotline::capture
