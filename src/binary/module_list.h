#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <vector>

#include "binary/module.h"

namespace hotline::binary {

// Modules by id. One thread adds while others read, with no lock: each block is twice as large as
// the one before it, and none ever moves. No id is used twice.
class ModuleList {
 public:
  // Calls Kind(id, arguments...).
  template <typename Kind, typename... Arguments>
  Kind& add(Arguments&&... arguments) {
    const u32 index = size_.load(std::memory_order_relaxed);
    auto module = std::make_unique<Kind>(ModuleId{index}, std::forward<Arguments>(arguments)...);
    Kind& added = *module;
    const auto [block, slot] = position_of(index);
    if (slot == 0) blocks_[block].resize(size_t{1} << block);
    blocks_[block][slot] = std::move(module);
    size_.store(index + 1, std::memory_order_release);
    return added;
  }

  u32 size() const { return size_.load(std::memory_order_acquire); }

  // The first module stands in for any that has been removed.
  const Module& operator[](ModuleId id) const {
    const auto [block, slot] = position_of(static_cast<u32>(id));
    const Module* module = blocks_[block][slot].get();
    return module != nullptr ? *module : *blocks_[0][0];
  }

  // No other thread may be using it.
  void remove(ModuleId id) {
    const auto [block, slot] = position_of(static_cast<u32>(id));
    blocks_[block][slot].reset();
  }

 private:
  static std::pair<size_t, size_t> position_of(u32 index) {
    return {std::bit_width(index + 1) - 1, index + 1 - std::bit_floor(index + 1)};
  }

  std::array<std::vector<std::unique_ptr<Module>>, 32> blocks_;
  std::atomic<u32> size_ = 0;
};

}  // namespace hotline::binary
