#include "profile/stack_tree.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace hotline::profile {

StackId StackTree::intern(const StackNode& node, const Fingerprint& fingerprint) {
  StackId& id = ids_[fingerprint];
  if (id != FingerprintIndex::none) return id;
  nodes_.push_back(node);
  fingerprints_.push_back(fingerprint);
  return id = nodes_.size() - 1;
}

StackId StackTree::intern(std::span<const SampledFrame> innermost_first,
                          const Fingerprint& fingerprint) {
  StackId stack = ids_.find(fingerprint);
  if (stack != FingerprintIndex::none) return stack;
  outer_parts_.resize(1);
  for (const SampledFrame& sampled : std::views::reverse(innermost_first)) {
    outer_parts_.push_back(outer_parts_.back().followed_by(sampled.frame));
    ids_.prefetch(outer_parts_.back());
  }
  size_t depth = innermost_first.size();
  while (stack == FingerprintIndex::none) stack = ids_.find(outer_parts_[--depth]);
  while (++depth < outer_parts_.size()) {
    const Frame& frame = innermost_first[innermost_first.size() - depth].frame;
    stack = intern({frame, stack}, outer_parts_[depth]);
  }
  return stack;
}

std::vector<StackId> StackTree::keep_only(std::vector<bool> used) {
  for (size_t id = nodes_.size() - 1; id != empty_stack; --id) {
    if (used[id]) used[nodes_[id].caller] = true;
  }
  std::vector<StackId> new_ids(nodes_.size(), empty_stack);
  const size_t count = std::count(used.begin() + 1, used.end(), true);
  if (count > nodes_.size() * 3 / 4) {
    std::iota(new_ids.begin(), new_ids.end(), 0);
    return new_ids;
  }
  ids_ = {};
  StackTree kept;
  for (size_t id = 1; id < nodes_.size(); ++id) {
    if (used[id]) new_ids[id] = kept.intern({nodes_[id].frame, new_ids[nodes_[id].caller]});
  }
  *this = std::move(kept);
  return new_ids;
}

}  // namespace hotline::profile
