#include "profile/stack_tree.h"

#include <algorithm>
#include <numeric>

namespace hotline::profile {

StackId StackTree::intern(const StackNode& node) {
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<StackId>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

std::vector<Fingerprint> StackTree::fingerprints() const {
  std::vector<Fingerprint> all(nodes_.size());
  for (size_t id = 1; id < nodes_.size(); ++id) {
    all[id] = all[nodes_[id].caller].followed_by(nodes_[id].frame);
  }
  return all;
}

StackId StackTree::walk(std::span<const SampledFrame> innermost_first) {
  const auto frame_at = [&](size_t depth) -> const Frame& {
    return innermost_first[innermost_first.size() - 1 - depth].frame;
  };
  size_t shared = 0;
  const size_t most_shared = std::min(recent_.size(), innermost_first.size());
  while (shared < most_shared && nodes_[recent_[shared]].frame == frame_at(shared)) ++shared;

  recent_.resize(innermost_first.size());
  StackId stack = shared == 0 ? empty_stack : recent_[shared - 1];
  for (size_t depth = shared; depth < recent_.size(); ++depth) {
    recent_[depth] = stack = intern({frame_at(depth), stack});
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
  StackTree kept;
  kept.ids_.reserve(count);
  for (size_t id = 1; id < nodes_.size(); ++id) {
    if (used[id]) new_ids[id] = kept.intern({nodes_[id].frame, new_ids[nodes_[id].caller]});
  }
  *this = std::move(kept);
  return new_ids;
}

}  // namespace hotline::profile
