#pragma once

#include <array>
#include <string>

#include "base/bytes.h"

namespace hotline {

// The linker's fingerprint of a binary. Empty means not known.
class BuildId {
 public:
  // Recordings have room for no more; a longer id is cut to this.
  static constexpr size_t max_size = 20;

  BuildId() = default;
  explicit BuildId(Bytes bytes);

  // The GNU build id in a run of ELF notes, such as /sys/kernel/notes.
  static BuildId from_notes(Bytes notes);

  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {bytes_.data(), size_}; }
  std::string hex() const;

  // Ignores trailing zeros, because older recordings pad every id to 20 bytes.
  bool operator==(const BuildId& other) const { return bytes_ == other.bytes_; }
  friend size_t hash_value(const BuildId& id) { return load<u64>(id.bytes_.data()); }

 private:
  std::array<u8, max_size> bytes_{};
  size_t size_ = 0;
};

}  // namespace hotline
