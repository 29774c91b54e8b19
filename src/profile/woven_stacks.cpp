#include "profile/woven_stacks.h"

namespace hotline::profile {

std::vector<StackNode> nodes_in_view(std::span<const StackNode> woven, StackView view) {
  std::vector<StackNode> nodes(woven.size());
  std::vector<StackId> innermost_seen(woven.size(), empty_stack);
  for (StackId id = empty_stack + 1; id < woven.size(); ++id) {
    const StackId caller = innermost_seen[woven[id].caller];
    const bool is_seen = is_in_view(woven[id].frame, view);
    innermost_seen[id] = is_seen ? id : caller;
    nodes[id] =
        is_seen || caller == empty_stack ? StackNode{woven[id].frame, caller} : nodes[caller];
    nodes[id].frame.is_machinery = false;
  }
  return nodes;
}

}  // namespace hotline::profile
