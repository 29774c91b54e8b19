#pragma once

// What the hardware says about an access, sorted into the counters that perf c2c prints.

#include <array>
#include <initializer_list>

#include "base/integers.h"

namespace hotline::sharing {

enum class Trait : u8 {
  record,
  locked,
  blocked_by_data,
  blocked_by_address,
  unparsed,
  unmapped,

  load,
  load_without_address,
  load_uncacheable,
  load_io,
  load_miss,
  fill_buffer_hit,
  l1_hit,
  l2_hit,
  llc_hit,
  local_hitm,
  remote_hitm,
  remote_hit,
  local_peer,
  remote_peer,
  local_dram,
  remote_dram,
  exclusive_state,
  shared_state,

  store,
  store_without_address,
  store_uncacheable,
  store_l1_hit,
  store_l1_miss,
  store_without_level,
};
constexpr size_t trait_count = static_cast<size_t>(Trait::store_without_level) + 1;

class Traits {
 public:
  constexpr Traits() = default;
  constexpr Traits(std::initializer_list<Trait> traits) {
    for (const Trait trait : traits) add(trait);
  }

  constexpr void add(Trait trait, bool present = true) {
    bits_ |= static_cast<u32>(present) << static_cast<u32>(trait);
  }
  constexpr Traits with(Traits more) const {
    more.bits_ |= bits_;
    return more;
  }
  bool has(Trait trait) const { return has_any({trait}); }
  bool has_any(Traits traits) const { return (bits_ & traits.bits_) != 0; }
  u32 bits() const { return bits_; }

  bool operator==(const Traits&) const = default;
  friend size_t hash_value(Traits traits) { return traits.bits_; }

 private:
  u32 bits_ = 0;
};

constexpr Traits any_hitm{Trait::local_hitm, Trait::remote_hitm};
constexpr Traits any_peer{Trait::local_peer, Trait::remote_peer};
// The data came out of another core's cache.
constexpr Traits any_snoop{Trait::local_hitm, Trait::remote_hitm, Trait::local_peer,
                           Trait::remote_peer};

// From a sample's PERF_SAMPLE_DATA_SRC word.
Traits traits_of(u64 data_source, bool has_address);

// Samples by trait. Whole numbers, until they fade.
class Counters {
 public:
  void add(Traits traits, double samples);
  double operator[](Trait trait) const { return counts_[static_cast<size_t>(trait)]; }
  double sum(Traits traits) const;

 private:
  std::array<double, trait_count> counts_{};
};

}  // namespace hotline::sharing
