#include "isa/x86/routine.h"

#include <algorithm>
#include <utility>

namespace hotline::isa::x86 {

Routine::Routine(Bytes code, ElfAddress start) : flow_(Architecture::x86_64, code, start) {
  steps_.reserve(flow_.size());
  for (size_t index = 0; index < flow_.size(); ++index) {
    const ElfAddress address = flow_[index].address;
    steps_.push_back(decode_step(code.subspan(address - start), address)
                         .value_or(Step{.address = address, .length = flow_[index].length}));
  }
}

Routine::Reach Routine::last_before(size_t index,
                                    const std::function<bool(const Step&)>& stops) const {
  Reach reach;
  std::vector<bool> seen(size());
  std::vector<size_t> open{index};
  const auto go_to = [&](size_t earlier) {
    if (seen[earlier]) return;
    seen[earlier] = true;
    (stops(steps_[earlier]) ? reach.steps : open).push_back(earlier);
  };
  for (bool has_met_case = false; !open.empty();) {
    const size_t current = open.back();
    open.pop_back();
    reach.entry = reach.entry || current == 0;
    if (flow_.continues_block(current)) {
      go_to(current - 1);
    } else if (!flow_.is_switch_case(current)) {
      std::ranges::for_each(flow_.predecessors(current), go_to);
    } else if (!std::exchange(has_met_case, true)) {
      reach.unknown = flow_.indirect_jumps().empty();
      std::ranges::for_each(flow_.indirect_jumps(), go_to);
    }
  }
  return reach;
}

}  // namespace hotline::isa::x86
