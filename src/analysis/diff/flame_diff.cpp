#include "analysis/diff/flame_diff.h"

#include <map>
#include <ranges>
#include <tuple>

namespace hotline::analysis {
namespace {

class FlameMerger {
 public:
  explicit FlameMerger(const StableNames& names) : names_(names) {}

  void add(const WeighedStacks& stacks) {
    const std::vector<profile::StackNode>& nodes = stacks.snapshot.stacks;
    std::vector<profile::Weight> totals = stacks.weights;
    for (size_t stack = nodes.size() - 1; stack != profile::empty_stack; --stack) {
      totals[nodes[stack].caller] += totals[stack];
    }
    add_weight(boxes_.front().total, stacks.side, totals[profile::empty_stack]);
    std::vector<u32> box_by_stack(nodes.size());
    for (size_t stack = profile::empty_stack + 1; stack < nodes.size(); ++stack) {
      if (totals[stack].samples == 0) continue;
      u32 box = box_by_stack[nodes[stack].caller];
      for (const NamedFrame& code : std::views::reverse(stacks.frames[nodes[stack].frame])) {
        box = child_of(box, stacks.side, code);
        add_weight(boxes_[box].total, stacks.side, totals[stack]);
      }
      add_weight(boxes_[box].self, stacks.side, stacks.weights[stack]);
      box_by_stack[stack] = box;
    }
  }

  // Without recursion, since a stack may be very deep.
  std::vector<DiffBox> depth_first() && {
    std::vector<DiffBox> ordered;
    std::vector<std::pair<u32, u32>> waiting{{0, 0}};  // Boxes, and their parents' new indexes.
    while (!waiting.empty()) {
      const auto [box, parent] = waiting.back();
      waiting.pop_back();
      const std::ranges::subrange children(children_.lower_bound({box, {}, {}}),
                                           children_.lower_bound({box + 1, {}, {}}));
      for (const auto& child : std::views::reverse(children)) {
        waiting.emplace_back(child.second, ordered.size());
      }
      ordered.push_back(std::move(boxes_[box]));
      ordered.back().parent = parent;
    }
    return ordered;
  }

 private:
  u32 child_of(u32 parent, Side side, const NamedFrame& code) {
    const std::string_view function = names_.function(side, code);
    const std::string_view object = names_.object(side, *code.module);
    const auto [known, is_new] = children_.try_emplace({parent, function, object}, boxes_.size());
    if (is_new) {
      boxes_.push_back({.name = {std::string(object), std::string(function)},
                        .depth = boxes_[parent].depth + 1});
    }
    boxes_[known->second].inlined = code.inlined;
    return known->second;
  }

  const StableNames& names_;
  std::vector<DiffBox> boxes_{1};
  // By parent, function and object.
  std::map<std::tuple<u32, std::string_view, std::string_view>, u32> children_;
};

}  // namespace

std::vector<DiffBox> merge_flames(const BySide<WeighedStacks>& stacks, const StableNames& names) {
  FlameMerger merger(names);
  for (const WeighedStacks& side : stacks) merger.add(side);
  return std::move(merger).depth_first();
}

}  // namespace hotline::analysis
