#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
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

  [[gnu::always_inline]] void put(std::string_view text) {
    text.copy(extend(text.size()), text.size());
  }
  [[gnu::always_inline]] void put(char character) { *extend(1) = character; }

  // Numbers are aligned to the right of `width`, which is at most `widest_column`.
  [[gnu::always_inline]] void decimal(u64 value, size_t width, char fill = ' ') {
    size_t size = width;
    while (size < powers_of_ten.size() && value >= powers_of_ten[size]) ++size;
    char* digit = extend_filled(size, fill) + size;
    for (; value >= 10; value /= 100) {
      std::memcpy(digit -= 2, digit_pairs[value % 100].data(), 2);
      if (value < 100) return;
    }
    *--digit = static_cast<char>('0' + value);
  }

  void hex(u64 value, size_t width = 0) {
    const size_t size = std::max<size_t>(width, (std::bit_width(value | 1) + 3) / 4);
    char* digit = extend_filled(size, ' ') + size;
    do {
      *--digit = "0123456789abcdef"[value & 0xf];
    } while ((value >>= 4) != 0);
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

  static constexpr size_t widest_column = 16;
  static constexpr auto powers_of_ten = [] {
    std::array<u64, 20> powers{1};
    for (size_t next = 1; next < powers.size(); ++next) powers[next] = 10 * powers[next - 1];
    return powers;
  }();
  static constexpr auto digit_pairs = [] {
    std::array<std::array<char, 2>, 100> pairs{};
    for (size_t pair = 0; pair < 100; ++pair) {
      pairs[pair] = {static_cast<char>('0' + pair / 10), static_cast<char>('0' + pair % 10)};
    }
    return pairs;
  }();

  // There is always a column's room beyond, so that filling one is a single store.
  [[gnu::always_inline]] char* extend(size_t size) {
    if (size_ + size + widest_column > buffer_.size()) [[unlikely]] {
      grow(size);
    }
    return buffer_.data() + std::exchange(size_, size_ + size);
  }
  [[gnu::noinline]] void grow(size_t size) { buffer_.resize(2 * (size_ + size + widest_column)); }

  char* extend_filled(size_t size, char fill) {
    return static_cast<char*>(std::memset(extend(size), fill, widest_column));
  }

  Destination destination_;
  std::vector<char> buffer_;
  size_t size_ = 0;
};

}  // namespace hotline::text
