#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <functional>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "base/integers.h"

namespace hotline::text {

// A buffer for text that is made of millions of short pieces. A format string for each would take
// most of `script`'s time.
class ScriptOutput {
 public:
  using Destination = std::function<void(std::string_view)>;

  explicit ScriptOutput(Destination destination) : destination_(std::move(destination)) {}

  void put(std::string_view text) { std::ranges::copy(text, extend(text.size())); }
  void put(char character) { *extend(1) = character; }

  // Numbers are aligned to the right of `width`.
  template <typename Integer>
  void decimal(Integer value, size_t width = 0, char fill = ' ') {
    char digits[20];
    const size_t size = std::to_chars(digits, std::end(digits), value).ptr - digits;
    std::memcpy(extend_aligned(size, width, fill), digits, size);
  }

  void hex(u64 value, size_t width = 0) {
    size_t size = (std::bit_width(value | 1) + 3) / 4;
    for (char* digits = extend_aligned(size, width, ' '); size > 0; value >>= 4) {
      digits[--size] = "0123456789abcdef"[value & 0xf];
    }
  }

  // Call it between samples, so that the destination gets whole ones.
  void flush_if_full() {
    if (size_ >= piece_size) flush();
  }

  void flush() {
    if (size_ != 0) destination_({buffer_.data(), std::exchange(size_, 0)});
  }

 private:
  static constexpr size_t piece_size = 60 << 10;  // With the last sample, what a pipe holds.

  char* extend(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]] {
      buffer_.resize(2 * (size_ + size));
    }
    return buffer_.data() + std::exchange(size_, size_ + size);
  }

  char* extend_aligned(size_t size, size_t width, char fill) {
    const size_t padding = std::max(width, size) - size;
    return std::fill_n(extend(padding + size), padding, fill);
  }

  Destination destination_;
  std::vector<char> buffer_;
  size_t size_ = 0;
};

}  // namespace hotline::text
