#pragma once

#include <optional>
#include <span>

#include "base/bytes.h"

namespace hotline::runtime {

// The memory of another process, which runs on while it is read and may hold anything. Tests and
// fuzzers put bytes in its place. Any thread may call.
class RemoteMemory {
 public:
  struct Piece {
    u64 address = 0;
    std::span<u8> bytes;
  };

  virtual ~RemoteMemory() = default;

  // Reads the pieces in order, and as close together in time as can be. It stops at the first byte
  // that cannot be read, and returns how many bytes it has read in all.
  virtual size_t read_pieces(std::span<const Piece> pieces) const = 0;
  // This user may not read the process.
  virtual bool is_refused() const { return false; }

  size_t read_some(u64 address, std::span<u8> bytes) const {
    const Piece piece{address, bytes};
    return read_pieces({&piece, 1});
  }
  bool read_all(u64 address, std::span<u8> bytes) const {
    return read_some(address, bytes) == bytes.size();
  }
  template <typename T>
  std::optional<T> read(u64 address) const {
    T value;
    if (!read_all(address, {reinterpret_cast<u8*>(&value), sizeof value})) return std::nullopt;
    return value;
  }
};

class LiveMemory final : public RemoteMemory {
 public:
  static constexpr size_t most_pieces = 64;  // Later ones are not read.

  explicit LiveMemory(i32 pid) : pid_(pid) {}

  size_t read_pieces(std::span<const Piece> pieces) const override;
  bool is_refused() const override;

 private:
  i32 pid_;
};

}  // namespace hotline::runtime
