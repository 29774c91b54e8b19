#pragma once

#include <algorithm>

#include "runtime/remote_memory.h"

namespace hotline::test {

// A process that has nothing but these bytes, at this address.
class MemoryInBytes : public runtime::RemoteMemory {
 public:
  MemoryInBytes(u64 base, Bytes bytes) : base_(base), bytes_(bytes) {}

  Bytes from(u64 address) const {
    return bytes_.subspan(std::min<u64>(address - base_, bytes_.size()));
  }
  void end_process() { bytes_ = {}; }

  size_t read_pieces(std::span<const Piece> pieces) const override {
    size_t total = 0;
    for (const auto& [address, room] : pieces) {
      const Bytes rest = from(address);
      const size_t size = std::min(rest.size(), room.size());
      std::ranges::copy(rest.first(size), room.begin());
      total += size;
      if (size < room.size()) break;
    }
    return total;
  }

 private:
  u64 base_;
  Bytes bytes_;
};

}  // namespace hotline::test
