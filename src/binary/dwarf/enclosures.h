#pragma once

#include <optional>
#include <vector>

#include "base/integers.h"

namespace hotline::binary::dwarf {

class Unit;

// The namespaces, classes and functions of one unit. An entry does not say which it is in, so this
// takes one pass over the unit to build.
class Enclosures {
 public:
  // Throws Malformed.
  explicit Enclosures(const Unit& unit);

  // The innermost that holds an entry. Both are positions in .debug_info.
  std::optional<u64> around(u64 entry) const;

 private:
  static constexpr u32 none = ~u32{0};

  struct Enclosure {
    u32 entry = 0;
    u32 end = none;
    u32 outer = none;  // An index.
  };

  std::vector<Enclosure> enclosures_;  // By position.
};

}  // namespace hotline::binary::dwarf
