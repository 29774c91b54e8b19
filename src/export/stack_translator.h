#pragma once

#include <ranges>
#include <span>
#include <vector>

#include "profile/stack_tree.h"

namespace hotline::exports {

// Carries counted stacks over into another format's tree of stacks, each node once.
class StackTranslator {
 public:
  // `stacks` must outlive it. `root` is the other tree's number for the empty stack.
  StackTranslator(std::span<const profile::StackNode> stacks, u32 root)
      : stacks_(stacks), translated_{{profile::empty_stack, root}} {}

  // `extend(caller, frame)` gives the other tree's node for a frame on top of its node `caller`.
  template <typename Extend>
  u32 translate(profile::StackId stack, const Extend& extend) {
    untranslated_.clear();
    for (; !translated_.contains(stack); stack = stacks_[stack].caller) {
      untranslated_.push_back(stack);
    }
    u32 node = translated_.at(stack);
    for (const profile::StackId id : std::views::reverse(untranslated_)) {
      node = extend(node, stacks_[id].frame);
      translated_.emplace(id, node);
    }
    return node;
  }

 private:
  std::span<const profile::StackNode> stacks_;
  FlatMap<profile::StackId, u32> translated_;
  std::vector<profile::StackId> untranslated_;
};

}  // namespace hotline::exports
