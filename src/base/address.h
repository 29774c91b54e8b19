#pragma once

#include <compare>

#include "base/integers.h"

namespace hotline {

// One byte of code has three different positions, and mixing them up is how profilers come to
// show a wrong name. Each has its own type, and there are only two ways across:
//
//   ProcessAddress --(the mapping)--> FileOffset --(the ELF segment)--> ElfAddress
template <typename Space>
struct Position {
  u64 value = 0;

  constexpr Position() = default;
  constexpr explicit Position(u64 position) : value(position) {}

  friend constexpr auto operator<=>(Position, Position) = default;
  friend constexpr Position operator+(Position base, u64 distance) {
    return Position(base.value + distance);
  }
  friend constexpr Position operator-(Position base, u64 distance) {
    return Position(base.value - distance);
  }
  friend constexpr u64 operator-(Position end, Position start) { return end.value - start.value; }
  friend constexpr size_t hash_value(Position position) { return position.value; }
};

// Where the byte is in a running process, or in the running kernel.
using ProcessAddress = Position<struct ProcessSpace>;
// Where it is in its file.
using FileOffset = Position<struct FileSpace>;
// Where the linker put it: the address that symbol tables, DWARF and objdump use.
using ElfAddress = Position<struct ElfSpace>;

}  // namespace hotline
