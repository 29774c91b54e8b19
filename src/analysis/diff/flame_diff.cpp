#include "analysis/diff/flame_diff.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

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
        if (!code.inlined) add_weight(boxes_[box].self, stacks.side, stacks.weights[stack]);
      }
      box_by_stack[stack] = box;
    }
  }

  // Without recursion, since a stack may be very deep.
  DiffFlame depth_first() && {
    std::vector<std::vector<u32>> children(boxes_.size());
    for (u32 box = 1; box < boxes_.size(); ++box) children[boxes_[box].parent].push_back(box);
    const auto name_of_box = [this](u32 box) {
      const CodeName& name = functions_[boxes_[box].function].name;
      return std::tie(name.function, name.object);
    };
    std::vector<DiffBox> ordered;
    ordered.reserve(boxes_.size());
    std::vector<std::pair<u32, u32>> waiting{{0, 0}};  // Boxes, and their parents' new indexes.
    while (!waiting.empty()) {
      const auto [box, parent] = waiting.back();
      waiting.pop_back();
      std::ranges::sort(children[box], std::greater(), name_of_box);
      for (const u32 child : children[box]) waiting.emplace_back(child, ordered.size());
      ordered.push_back(boxes_[box]);
      ordered.back().parent = parent;
    }
    return {std::move(ordered), std::move(functions_)};
  }

 private:
  u32 function_of(Side side, const NamedFrame& code) {
    const std::string_view function = names_.function(side, code);
    const std::string_view object = names_.object(side, *code.module);
    const auto [known, is_new] =
        function_indexes_.try_emplace({function, object}, functions_.size());
    if (is_new) functions_.push_back({.name = {std::string(object), std::string(function)}});
    return known->second;
  }

  u32 child_of(u32 parent, Side side, const NamedFrame& code) {
    const u32 function = function_of(side, code);
    const auto [known, is_new] = children_.try_emplace({parent, function}, boxes_.size());
    if (is_new) boxes_.push_back({.function = function, .parent = parent});
    boxes_[known->second].inlined = code.inlined;
    return known->second;
  }

  const StableNames& names_;
  std::vector<DiffBox> boxes_{1};
  std::vector<DiffFunction> functions_;
  FlatMap<std::pair<std::string_view, std::string_view>, u32> function_indexes_;
  FlatMap<std::pair<u32, u32>, u32> children_;  // By parent and function.
};

void add_amounts(Change& sum, const Change& part) {
  add_weight(sum, old_side, {part.before.samples, part.before.period});
  add_weight(sum, new_side, {part.after.samples, part.after.period});
}

// In a recursion, only the outermost box counts for the total.
void sum_functions(DiffFlame& flame) {
  std::vector<u32> path{0};
  std::vector<u32> times_on_path(flame.functions.size());
  for (u32 index = 1; index < flame.boxes.size(); ++index) {
    const DiffBox& box = flame.boxes[index];
    for (; path.back() != box.parent; path.pop_back()) {
      --times_on_path[flame.boxes[path.back()].function];
    }
    path.push_back(index);
    DiffFunction& function = flame.functions[box.function];
    if (++times_on_path[box.function] == 1) add_amounts(function.total, box.total);
    add_amounts(function.self, box.self);
  }
}

}  // namespace

DiffFlame merge_flames(const BySide<WeighedStacks>& stacks, const StableNames& names) {
  FlameMerger merger(names);
  for (const WeighedStacks& side : stacks) merger.add(side);
  DiffFlame flame = std::move(merger).depth_first();
  sum_functions(flame);
  return flame;
}

}  // namespace hotline::analysis
