#include "analysis/calls/call_graph.h"

#include <algorithm>
#include <utility>

namespace hotline::analysis {

using profile::Weight;

// Merges the counted stacks, which differ by address, into stacks that differ by name.
class CallGraph::Merger {
 public:
  explicit Merger(const CallRows& sums) : sums_(sums), rows_by_place_(sums.place_count) {}

  Merged merge() {
    std::vector<u32> nodes_by_stack;
    nodes_by_stack.reserve(sums_.stacks.size());
    nodes_.reserve(sums_.stacks.size());
    for (const CallRows::Stack& stack : sums_.stacks) {
      u32 node = stack.caller == none ? add_root() : nodes_by_stack[stack.caller];
      for (const CallRows::Site& site : sums_.sites_of(stack)) node = callee_of(node, site);
      nodes_[node].self += stack.self;
      nodes_by_stack.push_back(node);
    }
    callees_ = {};
    sum_rows(number_depth_first(sum_subtrees()));
    return {std::move(nodes_), std::move(row_nodes_)};
  }

 private:
  u32 add_root() {
    for (u32 row = sums_.first_rows[roots_]; row < sums_.first_rows[roots_ + 1]; ++row) {
      rows_by_place_[sums_.rows[row].place] = row;
    }
    ++roots_;
    nodes_.emplace_back();
    return nodes_.size() - 1;
  }

  u32 callee_of(u32 caller, const CallRows::Site& site) {
    const auto [entry, is_new] =
        callees_.try_emplace({u64{caller} << 32 | site.frame, site.place}, nodes_.size());
    if (is_new) {
      const u32 row = site.place == none ? none : rows_by_place_[site.place];
      const u32 sibling = std::exchange(nodes_[caller].first_callee, entry->second);
      nodes_.push_back({.frame = site.frame,
                        .row = row,
                        .self_row = site.inlined ? nodes_[caller].self_row : row,
                        .caller = caller,
                        .next_sibling = sibling});
    }
    return entry->second;
  }

  // Returns the number of nodes in each subtree.
  std::vector<u32> sum_subtrees() {
    std::vector<u32> sizes(nodes_.size(), 1);
    for (size_t index = nodes_.size(); index-- > 0;) {
      Node& node = nodes_[index];
      node.total += node.self;
      node.as_caller = node.total;
      if (node.caller == none) continue;
      nodes_[node.caller].total += node.total;
      sizes[node.caller] += sizes[index];
    }
    return sizes;
  }

  // Returns the nodes in depth-first order.
  std::vector<u32> number_depth_first(const std::vector<u32>& subtree_sizes) {
    std::vector<u32> order(nodes_.size());
    for (u32 index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      if (node.caller == none) node.entered = index;
      node.exited = node.entered + subtree_sizes[index];
      order[node.entered] = index;
      u32 next = node.entered + 1;
      for (u32 callee = node.first_callee; callee != none; callee = nodes_[callee].next_sibling) {
        nodes_[callee].entered = next;
        next += subtree_sizes[callee];
      }
    }
    return order;
  }

  void sum_rows(const std::vector<u32>& depth_first) {
    row_nodes_.resize(sums_.rows.size());
    // Each row's nodes on the way to the current one, and perhaps some that have been exited since.
    std::vector<std::vector<u32>> open(sums_.rows.size());
    const auto innermost = [&](u32 row, const Node& at) -> Node* {
      while (!open[row].empty() && nodes_[open[row].back()].exited <= at.entered) {
        open[row].pop_back();
      }
      return open[row].empty() ? nullptr : &nodes_[open[row].back()];
    };

    for (const u32 index : depth_first) {
      const Node& node = nodes_[index];
      if (node.row != none) {
        if (Node* outer = innermost(node.row, node)) {
          outer->as_caller = without(outer->as_caller, node.total);
        }
        open[node.row].push_back(index);
        row_nodes_[node.row].all.push_back(index);
      }
      if (node.self_row != none && node.self.samples > 0) {
        row_nodes_[node.self_row].sampled.push_back(index);
        Node& own = *innermost(node.self_row, node);
        own.as_caller = without(own.as_caller, node.self);
      }
    }
  }

  const CallRows& sums_;
  std::vector<Node> nodes_;
  std::vector<RowNodes> row_nodes_;
  size_t roots_ = 0;
  std::vector<u32> rows_by_place_;  // In the latest root's group.
  FlatMap<std::pair<u64, u32>, u32> callees_;
};

const CallGraph::Merged& CallGraph::merged() const {
  return merged_.get([this] { return Merger(sums_).merge(); });
}

Weight CallGraph::without(const Weight& whole, const Weight& part) {
  // Faded weights do not cancel exactly.
  const double samples = whole.samples - part.samples;
  return samples > 1e-6 ? Weight{samples, std::max(0.0, whole.period - part.period)} : Weight{};
}

std::optional<size_t> CallGraph::row_of(const NamedFrame::Function& function) const {
  for (const Node& node : merged().nodes) {
    if (node.row != none && sums_.frames[node.frame].identity() == function) return node.row;
  }
  return std::nullopt;
}

}  // namespace hotline::analysis
