#include "capture/rings/block_pool.h"

#include <algorithm>
#include <bit>

namespace hotline::capture {

BlockPool::Room BlockPool::reserve(size_t size) {
  if (!current_ || size > current_->size - used_) {
    const auto recycle = [spares = spares_](Block* block) {
      spares->put(std::move(*std::unique_ptr<Block>(block)));
    };
    current_ = {new Block(spares_->take(std::max(std::bit_ceil(size), smallest_block_))), recycle};
    used_ = 0;
  }
  used_ += size;
  return {{current_->bytes.get() + used_ - size, size}, current_};
}

BlockPool::Block BlockPool::Spares::take(size_t block_size) {
  const std::lock_guard lock(mutex);
  const auto spare = std::ranges::find(blocks, block_size, &Block::size);
  if (spare == blocks.end()) return {std::make_unique_for_overwrite<u8[]>(block_size), block_size};
  Block block = std::move(*spare);
  blocks.erase(spare);
  bytes -= block.size;
  return block;
}

void BlockPool::Spares::put(Block block) {
  constexpr size_t most_kept = 32 << 20;
  const std::lock_guard lock(mutex);
  bytes += block.size;
  blocks.push_back(std::move(block));
  while (bytes > most_kept) {
    bytes -= blocks.front().size;
    blocks.erase(blocks.begin());
  }
}

}  // namespace hotline::capture
