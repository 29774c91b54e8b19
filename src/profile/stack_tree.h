#pragma once

#include <span>
#include <vector>

#include "base/flat_map.h"
#include "profile/count.h"
#include "profile/fingerprint.h"
#include "profile/sample.h"

namespace hotline::profile {

struct StackNode {
  Frame frame;
  StackId caller = empty_stack;  // Always less than the node's own id.

  bool operator==(const StackNode&) const = default;
  friend size_t hash_value(const StackNode& node) {
    return hash_of(node.caller, hash_value(node.frame));
  }
};

inline Fingerprint fingerprint_of(std::span<const SampledFrame> innermost_first) {
  Fingerprint fingerprint;
  for (size_t left = innermost_first.size(); left-- > 0;) {
    fingerprint = fingerprint.followed_by(innermost_first[left].frame);
  }
  return fingerprint;
}

// Stores each distinct stack once, sharing the outer frames that stacks have in common.
class StackTree {
 public:
  StackId intern(std::span<const SampledFrame> innermost_first) {
    return intern(innermost_first, fingerprint_of(innermost_first));
  }
  StackId intern(std::span<const SampledFrame> innermost_first, const Fingerprint& fingerprint) {
    StackId& known = whole_stacks_[fingerprint];
    return known != FingerprintIndex::none ? known : known = walk(innermost_first);
  }
  StackId intern(const StackNode& node);

  // Indexed by StackId.
  const std::vector<StackNode>& nodes() const { return nodes_; }
  std::vector<Fingerprint> fingerprints() const;

  // Drops the stacks that are not marked in `used`, unless they are few. Returns the new id of each
  // that stays.
  std::vector<StackId> keep_only(std::vector<bool> used);

 private:
  StackId walk(std::span<const SampledFrame> innermost_first);

  std::vector<StackNode> nodes_{StackNode{}};
  FlatMap<StackNode, StackId> ids_;
  // Walking the tree costs a cache miss for each frame, one after the other.
  FingerprintIndex whole_stacks_;
  // The last walk's ids, outermost first. Consecutive samples mostly share their outer frames.
  std::vector<StackId> recent_;
};

}  // namespace hotline::profile
