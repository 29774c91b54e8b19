#pragma once

#include <map>

#include "base/integers.h"

namespace hotline::isa::x86 {

// A constant plus multiples of numbered symbols. All arithmetic wraps.
struct Combination {
  u64 constant = 0;
  std::map<u64, u64> factors;  // By symbol. None is zero.

  static Combination of_symbol(u64 symbol) { return {0, {{symbol, 1}}}; }

  Combination& add(const Combination& part, u64 factor = 1) {
    constant += part.constant * factor;
    for (const auto& [symbol, weight] : part.factors) {
      factors[symbol] += weight * factor;
      if (factors[symbol] == 0) factors.erase(symbol);
    }
    return *this;
  }
  Combination plus(i64 distance) const { return {constant + static_cast<u64>(distance), factors}; }

  bool operator==(const Combination&) const = default;
};

}  // namespace hotline::isa::x86
