#pragma once

#include <array>

#include "base/integers.h"

namespace hotline::analysis {

// One of the two recordings that are compared.
enum Side : u8 { old_side, new_side };

inline constexpr std::array<Side, 2> both_sides{old_side, new_side};

// Indexed by Side.
template <typename T>
using BySide = std::array<T, 2>;

}  // namespace hotline::analysis
