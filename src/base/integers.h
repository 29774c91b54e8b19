#pragma once

#include <cstddef>
#include <cstdint>

namespace hotline {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using std::size_t;

// `alignment` must be a power of two.
constexpr u64 align_up(u64 value, u64 alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

constexpr u64 align_down(u64 value, u64 alignment) { return value & ~(alignment - 1); }

}  // namespace hotline
