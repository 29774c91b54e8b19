#pragma once

#include "runtime/jvm/ways_out.h"

namespace hotline::runtime::jvm {

// The loops of a compiled method that hold some given instructions.
class Loops {
 public:
  struct Loop {
    u64 member = 0;                           // The instruction that it was found for.
    std::vector<std::pair<u64, u64>> ranges;  // Of its code, ascending, inner loops included.
    u64 size = 0;

    bool holds(u64 address) const;
  };

  // Finds the innermost loop around each of `members`, and any that is the only way to it: a
  // counted loop has its poll after its exit. `never_returns` is asked about the targets of calls.
  // Jumps through tables are not followed, which can only hide a loop or a part of one.
  Loops(const Code& code, std::span<const u64> members,
        const std::function<bool(u64)>& never_returns);

  // The smallest that holds the address, or null.
  const Loop* around(u64 address) const;

 private:
  std::vector<Loop> loops_;
};

}  // namespace hotline::runtime::jvm
