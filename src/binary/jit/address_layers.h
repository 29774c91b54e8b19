#pragma once

#include <algorithm>
#include <map>

#include "base/integers.h"

namespace hotline::binary {

// Ranges of addresses laid one over another, of which only the top shows.
template <typename T>
class AddressLayers {
 public:
  // Null if nothing covers the address.
  const T* at(u64 address) const {
    const auto piece = pieces_.upper_bound(address);
    return piece != pieces_.end() && piece->second.start <= address ? &piece->second.value
                                                                    : nullptr;
  }

  // Calls `on_covered(start, end, old_value)` for each part that the new range hides.
  template <typename OnCovered>
  void lay(u64 start, u64 end, const T& value, const OnCovered& on_covered) {
    auto next = pieces_.upper_bound(start);
    while (next != pieces_.end() && next->second.start < end) {
      const Piece old = next->second;
      on_covered(std::max(start, old.start), std::min(end, next->first), old.value);
      if (old.start < start) pieces_.emplace(start, old);
      if (next->first > end) {
        next->second.start = end;
      } else {
        next = pieces_.erase(next);
      }
    }
    pieces_.emplace(end, Piece{start, value});
  }

  void lay(u64 start, u64 end, const T& value) {
    lay(start, end, value, [](u64, u64, const T&) {});
  }

 private:
  struct Piece {
    u64 start;
    T value;
  };

  std::map<u64, Piece> pieces_;  // By their ends. Disjoint.
};

}  // namespace hotline::binary
