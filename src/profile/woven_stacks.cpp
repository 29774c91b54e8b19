#include "profile/woven_stacks.h"

namespace hotline::profile {

std::vector<StackNode> nodes_in_view(std::span<const StackNode> woven, StackView view) {
  // No count has a stack with nothing in view.
  const StackNode unused{{.module = binary::ModuleTable::truncated}};
  std::vector<StackNode> nodes(woven.size());
  std::vector<StackId> innermost_seen(woven.size(), empty_stack);
  for (StackId id = empty_stack + 1; id < woven.size(); ++id) {
    const StackId caller = innermost_seen[woven[id].caller];
    const bool is_seen = is_in_view(woven[id].frame, view);
    innermost_seen[id] = is_seen ? id : caller;
    nodes[id] = is_seen                 ? StackNode{woven[id].frame, caller}
                : caller != empty_stack ? nodes[caller]
                                        : unused;
    nodes[id].frame.is_machinery = false;
  }
  return nodes;
}

}  // namespace hotline::profile
