#pragma once

#include <optional>

#include "base/bytes.h"

namespace hotline::runtime::jvm {

// Reads HotSpot's UNSIGNED5 numbers: each of up to five bytes is worth 64 times the one before, and
// any byte below 192 is the last.
class PackedNumbers {
 public:
  // `avoids_zero` says that each byte is stored one higher.
  PackedNumbers(Bytes bytes, bool avoids_zero) : rest_(bytes), excess_(avoids_zero) {}

  std::optional<u8> next_byte() {
    if (rest_.empty()) return std::nullopt;
    const u8 byte = rest_.front();
    rest_ = rest_.subspan(1);
    return byte;
  }

  std::optional<u32> next() {
    u32 sum = 0;
    for (int place = 0; place < 5; ++place) {
      const std::optional<u8> byte = next_byte();
      if (!byte || *byte < excess_) return std::nullopt;
      sum += (*byte - excess_) << (6 * place);
      if (*byte < 192) break;
    }
    return sum;
  }

  // The sign is in the lowest bit. The result is to be added with wrapping.
  std::optional<u32> next_signed() {
    const std::optional<u32> number = next();
    return number ? std::optional((*number >> 1) ^ -(*number & 1)) : std::nullopt;
  }

 private:
  Bytes rest_;
  u32 excess_;
};

}  // namespace hotline::runtime::jvm
