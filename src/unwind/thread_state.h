#pragma once

#include <array>
#include <optional>

#include "unwind/abi.h"

namespace hotline::unwind {

// The registers of one frame, as far as they can be recovered.
class RegisterFile {
 public:
  std::optional<u64> operator[](u64 number) const {
    if (number >= register_limit || (known_ & bit_of(number)) == 0) return std::nullopt;
    return values_[number];
  }

  void set(Register number, std::optional<u64> value) {
    values_[number] = value.value_or(0);
    known_ = value ? known_ | bit_of(number) : known_ & ~bit_of(number);
  }

  void keep_only(u64 registers) { known_ &= registers; }

 private:
  std::array<u64, register_limit> values_{};
  u64 known_ = 0;
};

// The part of a thread's stack that the kernel copied: the only memory that unwinding can read.
struct StackCopy {
  u64 start = 0;
  Bytes bytes;

  bool holds(u64 address, u64 size) const {
    return size <= bytes.size() && address - start <= bytes.size() - size;
  }

  // `size` is at most 8.
  std::optional<u64> read(u64 address, u64 size) const {
    if (!holds(address, size)) return std::nullopt;
    const u8* source = bytes.data() + (address - start);
    if (size == sizeof(u64)) return load<u64>(source);
    u64 value = 0;
    std::memcpy(&value, source, size);
    return value;
  }
};

}  // namespace hotline::unwind
