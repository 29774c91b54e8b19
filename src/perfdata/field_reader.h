#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "base/byte_cursor.h"

namespace hotline::perfdata {

template <typename Integer>
Integer byte_swapped(Integer value) {
  auto bytes = std::bit_cast<std::array<u8, sizeof value>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<Integer>(bytes);
}

// A cursor over a recording's description, which may be in the other byte order.
class FieldReader : public ByteCursor {
 public:
  FieldReader(Bytes bytes, bool swapped) : ByteCursor(bytes), swapped_(swapped) {}

  bool swapped() const { return swapped_; }

  template <typename Integer>
  Integer number() {
    const auto value = read<Integer>();
    return swapped_ ? byte_swapped(value) : value;
  }

  // A length, and so many bytes.
  std::string text() { return std::string(read_padded_string(number<u32>())); }

  // The length of a list. Throws Malformed if it is over the limit.
  u32 count();

 private:
  bool swapped_;
};

}  // namespace hotline::perfdata
