#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/frame.h"

namespace hotline::profile {

// Stands for a sequence of values. Two sequences share one less often than memory fails.
struct Fingerprint {
  // The constants are the fractions of the roots of 2, 3, 5 and 7.
  u64 first = 0x6a09e667f3bcc908;
  u64 second = 0xbb67ae8584caa73b;

  bool operator==(const Fingerprint&) const = default;

  Fingerprint followed_by(u64 one, u64 other) const {
    const auto mix = [](u64 left, u64 right) {
      const __uint128_t product = __uint128_t{left} * right;
      return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
    };
    return {mix(first ^ one, other ^ 0x3c6ef372fe94f82b),
            mix(second ^ one, other ^ 0xa54ff53a5f1d36f1)};
  }

  Fingerprint followed_by(const Frame& frame) const {
    const auto [offset, rest] = std::bit_cast<std::array<u64, 2>>(frame);
    return followed_by(offset, rest);
  }
  Fingerprint followed_by(std::string_view text) const;
};

// Numbers by fingerprint. A look-up in a large FlatMap waits for memory twice. Here it reads one
// cache line, which can be asked for ahead of time.
class FingerprintIndex {
 public:
  static constexpr u32 none = -1;

  void prefetch(const Fingerprint& fingerprint) const {
    __builtin_prefetch(&slots_[fingerprint.first & (slots_.size() - 1)]);
  }

  u32 find(const Fingerprint& fingerprint) {
    return slot_for({fingerprint.first, static_cast<u32>(fingerprint.second)}).number;
  }

  // `none` for a new fingerprint, which the caller must then give a number before any other call.
  u32& operator[](const Fingerprint& fingerprint) {
    if (4 * used_ >= 3 * slots_.size()) grow();
    const Key key{fingerprint.first, static_cast<u32>(fingerprint.second)};
    Slot& slot = slot_for(key);
    if (slot.number == none) {
      slot = {key.first, key.second};
      ++used_;
    }
    return slot.number;
  }

 private:
  using Key = std::pair<u64, u32>;

  struct Slot {
    u64 first = 0;
    u32 second = 0;
    u32 number = none;
  };

  Slot& slot_for(const Key& key) {
    for (size_t place = key.first;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (Key(slot.first, slot.second) == key || slot.number == none) return slot;
    }
  }

  [[gnu::noinline]] void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != none) slot_for({slot.first, slot.second}) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);  // A power of two, and at most 3/4 full.
  size_t used_ = 0;
};

}  // namespace hotline::profile
