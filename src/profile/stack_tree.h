#pragma once

#include <span>
#include <utility>
#include <vector>

#include "base/flat_map.h"
#include "profile/sample.h"

namespace hotline::profile {

// A whole stack, as the index of its innermost node.
using StackId = u32;
// The caller of every outermost frame. Its node is a placeholder.
constexpr StackId empty_stack = 0;

struct StackNode {
  Frame frame;
  StackId caller = empty_stack;  // Always less than the node's own id.

  bool operator==(const StackNode&) const = default;
  friend size_t hash_value(const StackNode& node) {
    return hash_of(node.caller, hash_value(node.frame));
  }
};

// Stores each distinct stack once, sharing the outer frames that stacks have in common.
class StackTree {
 public:
  // 128 bits of hash, which two stacks share less often than memory fails.
  using Fingerprint = std::pair<u64, u64>;
  static Fingerprint fingerprint_of(std::span<const SampledFrame> frames);

  StackId intern(std::span<const SampledFrame> innermost_first) {
    return intern(innermost_first, fingerprint_of(innermost_first));
  }
  StackId intern(std::span<const SampledFrame> innermost_first, const Fingerprint& print) {
    const auto known = whole_stacks_.find(print);
    return known != whole_stacks_.end() ? known->second
                                        : whole_stacks_[print] = walk(innermost_first);
  }
  StackId intern(const StackNode& node);

  // Indexed by StackId.
  const std::vector<StackNode>& nodes() const { return nodes_; }

  // Drops the stacks that are not marked in `used`, unless they are few. Returns the new id of each
  // that stays.
  std::vector<StackId> keep_only(std::vector<bool> used);

 private:
  StackId walk(std::span<const SampledFrame> innermost_first);

  std::vector<StackNode> nodes_{StackNode{}};
  FlatMap<StackNode, StackId> ids_;
  // Walking the tree costs a cache miss for each frame, one after the other.
  FlatMap<Fingerprint, StackId> whole_stacks_;
  // The last walk's ids, outermost first. Consecutive samples mostly share their outer frames.
  std::vector<StackId> recent_;
};

}  // namespace hotline::profile
