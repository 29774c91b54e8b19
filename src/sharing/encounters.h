#pragma once

#include <span>
#include <vector>

#include "sharing/spreads.h"

namespace hotline::sharing {

// Two visits that were to one line, however long apart.
struct Encounter {
  enum class Kind : u8 {
    harmless,  // One thread made both, or neither writes.
    apart,     // Threads on two CPUs used different bytes, and one wrote.
    overlap,   // One of them wrote bytes that the other used.
  };

  const Visit* earlier = nullptr;
  const Visit* later = nullptr;
  Kind kind = Kind::harmless;
};

// Each visit with the last before it on its line, unless their threads never ran side by side.
std::vector<Encounter> sampled_encounters(std::span<const Visit> visits);

// In a large array no line is sampled twice. But a thread that sweeps it has been on all the lines
// between two of its visits, and if another thread was among those meanwhile, they have met.
std::vector<Encounter> encounters_in_sweeps(std::span<const Visit> visits);

}  // namespace hotline::sharing
