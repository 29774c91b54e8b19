#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "isa/x86/step.h"

namespace hotline::isa::x86 {

// One function, decoded forward from its start: x86 cannot be decoded backward.
class Routine {
 public:
  // Decoding ends at the first bytes that are no instruction.
  Routine(Bytes code, ElfAddress start);

  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t index) const { return steps_[index]; }

  std::optional<size_t> starting_at(ElfAddress address) const;
  std::optional<size_t> ending_at(ElfAddress address) const;

  // The steps that can run just before this one, in address order. Indirect jumps are not seen.
  std::vector<size_t> predecessors(size_t index) const;

  // The steps for which `stops` holds that can be the last such to run before this one.
  struct Reach {
    std::vector<size_t> steps;
    bool entry = false;    // There may have been none since the function was called.
    bool unknown = false;  // Some way here cannot be followed.
  };
  Reach last_before(size_t index, const std::function<bool(const Step&)>& stops) const;

 private:
  std::vector<Step> steps_;
  std::vector<bool> entered_from_above_;
  std::vector<std::pair<size_t, size_t>> jumps_;  // (to, from), sorted.
  std::vector<size_t> indirect_jumps_;
};

}  // namespace hotline::isa::x86
