#pragma once

#include "base/integers.h"

namespace hotline {

// Folds integers and enums into one hash. It is this cheap because FlatMap mixes the result again.
template <typename... Parts>
constexpr size_t hash_of(Parts... parts) {
  constexpr u64 golden_ratio = 0x9e3779b97f4a7c15;
  u64 hash = 0;
  ((hash = hash * golden_ratio + static_cast<u64>(parts)), ...);
  return hash;
}

}  // namespace hotline
