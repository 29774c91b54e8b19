#include "isa/x86/routine.h"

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
  for (std::vector<size_t> open{index}; !open.empty();) {
    const size_t current = open.back();
    open.pop_back();
    const std::vector<size_t> before =
        flow_.is_switch_case(current) ? flow_.indirect_jumps() : flow_.predecessors(current);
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
