// A tree grows a level at a time. Each of its nodes holds the strands that have reached it: nodes
// of the graph, each with the weight that is passing through. Moving them all one step, up to
// their callers or down to their callees, and sorting them by frame gives the next level. A branch
// under the threshold is never followed, so a row costs about as much as there is to show of it.

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/calls/call_graph.h"

namespace hotline::analysis {

using profile::Weight;

class CallGraph::TreeGrower {
 public:
  struct Threshold {
    double period = 0;
    double share_of_parent = 0;
  };

  TreeGrower(const CallGraph& graph, CallOrder order, u32 row, Threshold threshold)
      : graph_(graph),
        nodes_(graph.merged().nodes),
        order_(order),
        row_(row),
        threshold_(threshold) {}

  CallTree of_everything() {
    std::vector<Strand> first;
    for (u32 node = 0; node < nodes_.size(); ++node) {
      if (order_ == CallOrder::callee) {
        add(first, {node, nodes_[node].self});
      } else if (nodes_[node].caller == none) {
        step_down({node}, first);
      }
    }
    return grow(std::move(first));
  }

  // As in perf, the row's own samples bring their whole stacks. Those of its callees bring only
  // the part that lies beyond the row, in the direction of the tree.
  CallTree of_row(bool children) {
    const RowNodes& row = graph_.merged().row_nodes[row_];
    std::vector<Strand> first;
    if (order_ == CallOrder::callee) {
      for (const u32 node : row.sampled) add(first, {node, nodes_[node].self});
      for (const u32 node : row.all) {
        add(first, {node, children ? nodes_[node].as_caller : Weight{}});
      }
      return grow(std::move(first));
    }

    if (const u32 root = trace_own_samples(row.sampled); root != none) {
      step_down({.node = root, .own = true}, first);
    }
    u32 covered_until = children ? 0 : none;
    for (const u32 node : row.all) {
      if (nodes_[node].entered < covered_until) continue;
      add(first, {node, weight_through(node, false)});
      covered_until = nodes_[node].exited;
    }
    return grow(std::move(first));
  }

 private:
  struct Strand {
    u32 node = none;
    Weight weight;
    bool own = false;  // Going down, it carries the row's own samples, or else all the others.
    u32 frame = none;
  };

  void add(std::vector<Strand>& strands, Strand strand) const {
    strand.frame = nodes_[strand.node].frame;
    if (strand.weight.samples > 0 && strand.frame != none) strands.push_back(strand);
  }

  // Finds how much of the row's own weight passes through each node, and returns their root.
  u32 trace_own_samples(const std::vector<u32>& sampled) {
    std::vector<u32> reached;
    for (const u32 start : sampled) {
      for (u32 node = start; node != none && own_weights_.try_emplace(node).second;
           node = nodes_[node].caller) {
        reached.push_back(node);
      }
      own_weights_[start] = nodes_[start].self;
    }
    std::ranges::sort(reached, std::greater());
    for (const u32 node : reached) {
      if (nodes_[node].caller != none) {
        own_weights_.at(nodes_[node].caller) += own_weights_.at(node);
      }
    }
    return reached.empty() ? none : reached.back();
  }

  Weight weight_through(u32 node, bool own) const {
    const auto found = own_weights_.find(node);
    if (found == own_weights_.end()) return own ? Weight{} : nodes_[node].total;
    return own ? found->second : without(nodes_[node].total, found->second);
  }

  // Each adds the strands that go on, and returns the weight that ends.
  Weight step_down(const Strand& strand, std::vector<Strand>& next) const {
    const Node& node = nodes_[strand.node];
    for (u32 callee = node.first_callee; callee != none; callee = nodes_[callee].next_sibling) {
      add(next, {callee, weight_through(callee, strand.own), strand.own});
    }
    const bool ends_in_row = row_ != none && node.self_row == row_;
    return ends_in_row == strand.own ? node.self : Weight{};
  }

  Weight step_up(const Strand& strand, std::vector<Strand>& next) const {
    const u32 caller = nodes_[strand.node].caller;
    if (nodes_[caller].frame == none) return strand.weight;
    add(next, {caller, strand.weight});
    return {};
  }

  CallTree grow(std::vector<Strand> first) {
    CallTree root;
    for (const Strand& strand : first) root.total += strand.weight;
    branch(root, first);
    std::vector<Strand> next;
    while (!growing_.empty()) {
      const auto [tree, start] = growing_.back();
      growing_.pop_back();
      next.clear();
      for (const Strand& strand : std::span(waiting_).subspan(start)) {
        tree->self += order_ == CallOrder::caller ? step_down(strand, next) : step_up(strand, next);
      }
      waiting_.resize(start);
      branch(*tree, next);
    }
    return root;
  }

  struct Branch {
    Weight total;
    std::span<const Strand> strands;
  };

  // Gives `tree` a child for each frame that `strands` have reached, and leaves those to grow.
  void branch(CallTree& tree, std::vector<Strand>& strands) {
    std::ranges::sort(strands, {}, [](const Strand& strand) {
      return std::tuple(strand.frame, strand.node, strand.own);
    });
    branches_.clear();
    for (auto start = strands.begin(), end = start; start != strands.end(); start = end) {
      Weight total;
      for (; end != strands.end() && end->frame == start->frame; ++end) total += end->weight;
      if (total.period >= least_period_under(tree)) branches_.push_back({total, {start, end}});
    }
    std::ranges::sort(branches_, {}, [](const Branch& branch) {
      return std::tuple(-branch.total.period, branch.strands[0].frame);
    });

    tree.children.reserve(branches_.size());
    for (const Branch& branch : branches_) {
      const Strand& first = branch.strands[0];
      tree.children.push_back({.frame = &graph_.sums_.frames[first.frame],
                               .total = branch.total,
                               .is_row = row_ != none && nodes_[first.node].row == row_});
      growing_.emplace_back(&tree.children.back(), waiting_.size());
      keep_waiting(branch.strands);
    }
  }

  // Strands that have come up to one caller go on as one.
  void keep_waiting(std::span<const Strand> strands) {
    waiting_.push_back(strands[0]);
    for (const Strand& strand : strands.subspan(1)) {
      if (order_ == CallOrder::callee && strand.node == waiting_.back().node) {
        waiting_.back().weight += strand.weight;
      } else {
        waiting_.push_back(strand);
      }
    }
  }

  double least_period_under(const CallTree& tree) const {
    return threshold_.period + threshold_.share_of_parent * (tree.total.period - tree.self.period);
  }

  const CallGraph& graph_;
  const std::vector<Node>& nodes_;
  CallOrder order_;
  u32 row_;
  Threshold threshold_;
  FlatMap<u32, Weight> own_weights_;
  // The nodes that have no children yet, each with where its strands start in `waiting_`.
  std::vector<std::pair<CallTree*, size_t>> growing_;
  std::vector<Strand> waiting_;
  std::vector<Branch> branches_;
};

CallTree CallGraph::tree_of_row(size_t row, const CallGraphStyle& style, bool children,
                                double whole_period) const {
  const double share = style.threshold_percent / 100;
  const auto threshold = style.layout == CallGraphStyle::Layout::fractal
                             ? TreeGrower::Threshold{.share_of_parent = share}
                             : TreeGrower::Threshold{.period = share * whole_period};
  const Weight& weight = children ? rows()[row].children : rows()[row].self;
  if (style.layout == CallGraphStyle::Layout::none || weight.period < threshold.period) {
    return {.total = weight};
  }
  return TreeGrower(*this, style.order, row, threshold).of_row(children);
}

CallTree CallGraph::whole_tree(CallOrder order, double least_period) const {
  return TreeGrower(*this, order, none, {.period = least_period}).of_everything();
}

}  // namespace hotline::analysis
