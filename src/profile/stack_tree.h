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
  StackTree() { ids_[Fingerprint()] = empty_stack; }

  StackId intern(std::span<const SampledFrame> innermost_first) {
    return intern(innermost_first, fingerprint_of(innermost_first));
  }
  StackId intern(std::span<const SampledFrame> innermost_first, const Fingerprint& fingerprint);
  StackId intern(const StackNode& node) {
    return intern(node, fingerprints_[node.caller].followed_by(node.frame));
  }
  StackId intern(const StackNode& node, const Fingerprint& fingerprint);
  void prefetch(const Fingerprint& fingerprint) const { ids_.prefetch(fingerprint); }

  // Both are indexed by StackId.
  const std::vector<StackNode>& nodes() const { return nodes_; }
  const std::vector<Fingerprint>& fingerprints() const { return fingerprints_; }

  // Drops the stacks that are not marked in `used`, unless they are few. Returns the new id of each
  // that stays.
  std::vector<StackId> keep_only(std::vector<bool> used);

 private:
  std::vector<StackNode> nodes_{StackNode{}};
  std::vector<Fingerprint> fingerprints_{Fingerprint()};
  // By the fingerprint of the whole stack. Walking the tree would cost a cache miss for each frame.
  FingerprintIndex ids_;
  std::vector<Fingerprint> outer_parts_;  // Of the stack that is being added, by their depths.
};

}  // namespace hotline::profile
