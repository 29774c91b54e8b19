#include "isa/x86/routine.h"

#include <algorithm>

namespace hotline::isa::x86 {

Routine::Routine(Bytes code, ElfAddress start) {
  for (size_t position = 0; position < code.size(); position += steps_.back().length) {
    const std::optional<Step> step = decode_step(code.subspan(position), start + position);
    if (!step) break;
    steps_.push_back(*step);
  }

  std::vector<bool> jumped_to(size());
  for (size_t from = 0; from < size(); ++from) {
    const Step& step = steps_[from];
    if (!step.destination && step.transfer == Transfer::jump) indirect_jumps_.push_back(from);
    if (!step.destination || step.transfer == Transfer::call) continue;
    if (const std::optional<size_t> to = starting_at(*step.destination)) {
      jumps_.emplace_back(*to, from);
      jumped_to[*to] = true;
    }
  }
  std::ranges::sort(jumps_);

  // The padding after a jump or a return never runs, so nothing falls out of it.
  bool falls = false;
  for (size_t index = 0; index < size(); ++index) {
    entered_from_above_.push_back(falls);
    const Step& step = steps_[index];
    const bool dead = step.is_padding && index != 0 && !falls && !jumped_to[index];
    falls = !dead && step.transfer != Transfer::jump && step.transfer != Transfer::leave;
  }
}

std::optional<size_t> Routine::starting_at(ElfAddress address) const {
  const auto found = std::ranges::lower_bound(steps_, address, {}, &Step::address);
  if (found == steps_.end() || found->address != address) return std::nullopt;
  return found - steps_.begin();
}

std::optional<size_t> Routine::ending_at(ElfAddress address) const {
  const auto end_of = [](const Step& step) { return step.address + step.length; };
  const auto found = std::ranges::lower_bound(steps_, address, {}, end_of);
  if (found == steps_.end() || end_of(*found) != address) return std::nullopt;
  return found - steps_.begin();
}

std::vector<size_t> Routine::predecessors(size_t index) const {
  std::vector<size_t> found;
  if (entered_from_above_[index]) found.push_back(index - 1);
  using Jump = std::pair<size_t, size_t>;
  for (const auto& [to, from] : std::ranges::equal_range(jumps_, index, {}, &Jump::first)) {
    found.push_back(from);
  }
  std::ranges::sort(found);
  return found;
}

Routine::Reach Routine::last_before(size_t index,
                                    const std::function<bool(const Step&)>& stops) const {
  Reach reach;
  std::vector<bool> seen(size());
  for (std::vector<size_t> open{index}; !open.empty();) {
    const size_t current = open.back();
    open.pop_back();
    std::vector<size_t> before = predecessors(current);
    // What no direct jump leads to is taken for a case of a switch.
    if (current != 0 && before.empty()) before = indirect_jumps_;
    reach.entry = reach.entry || current == 0;
    reach.unknown = reach.unknown || (current != 0 && before.empty());
    for (const size_t earlier : before) {
      if (seen[earlier]) continue;
      seen[earlier] = true;
      (stops(steps_[earlier]) ? reach.steps : open).push_back(earlier);
    }
  }
  return reach;
}

}  // namespace hotline::isa::x86
