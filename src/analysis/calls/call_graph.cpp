#include "analysis/calls/call_graph.h"

#include <algorithm>
#include <utility>

namespace hotline::analysis {

using profile::StackId;
using profile::Weight;

// Merges the counted stacks, which differ by address, into stacks that differ by name, and then
// sums them by row in one walk.
class CallGraph::Builder {
 public:
  Builder(CallGraph& graph, const profile::Snapshot& snapshot, FrameNames& names,
          const RowKeys& keys, FrameKey key)
      : graph_(graph),
        nodes_(graph.nodes_),
        snapshot_(snapshot),
        names_(names),
        keys_(keys),
        key_(key),
        merged_(snapshot.stacks.size()) {}

  void build() {
    names_.prepare(snapshot_);
    site_ranges_.resize(names_.size());
    sites_.reserve(names_.size());
    nodes_.reserve(snapshot_.stacks.size());
    for (const auto& [group, count] : counts_by_group()) {
      if (graph_.roots_.empty() || group != group_) start_group(group);
      const u32 node = node_of(count->stack);
      nodes_[node].self += count->weight;
      graph_.total_ += count->weight;
    }
    sum_rows(number_depth_first(sum_subtrees()));
  }

 private:
  // Past this depth, which only a damaged file reaches, inlined functions are left out.
  static constexpr u32 deepest_inlining = 8192;

  // A named frame, reduced to what tells nodes apart.
  struct Site {
    u32 frame;
    u32 place;
    bool inlined;
  };
  struct Merged {
    u32 node = none;  // Stale if it is from an earlier group.
    u32 depth = 0;
  };

  std::vector<std::pair<u32, const profile::Count*>> counts_by_group() const {
    std::vector<std::pair<u32, const profile::Count*>> grouped;
    grouped.reserve(snapshot_.counts.size());
    for (const profile::Count& count : snapshot_.counts) {
      const std::optional<u32> group = keys_.group ? keys_.group(count) : 0;
      if (group) grouped.emplace_back(*group, &count);
    }
    if (!std::ranges::is_sorted(grouped)) std::ranges::stable_sort(grouped);
    return grouped;
  }

  void start_group(u32 group) {
    group_ = group;
    merged_[profile::empty_stack] = {static_cast<u32>(nodes_.size())};
    graph_.roots_.push_back(nodes_.size());
    nodes_.emplace_back();
  }

  u32 node_of(StackId stack) {
    const auto is_merged = [&](StackId id) {
      return merged_[id].node != none && merged_[id].node >= graph_.roots_.back();
    };
    unmerged_.clear();
    for (; !is_merged(stack); stack = snapshot_.stacks[stack].caller) unmerged_.push_back(stack);

    Merged at = merged_[stack];
    for (auto id = unmerged_.rbegin(); id != unmerged_.rend(); ++id) {
      for (const Site& site : sites_of(names_.number_at(*id))) {
        if (site.inlined && at.depth >= deepest_inlining) break;
        at = {callee_of(at, site), at.depth + 1};
      }
      merged_[*id] = at;
    }
    return at.node;
  }

  // Outermost first.
  std::span<const Site> sites_of(u32 frame_number) {
    auto& [first, count] = site_ranges_[frame_number];
    if (count == 0) {
      const std::span<const NamedFrame> named = names_.numbered(frame_number);
      first = sites_.size();
      count = named.size();
      for (auto level = named.rbegin(); level != named.rend(); ++level) {
        sites_.push_back({index_of(*level), place_of(*level), level->inlined});
      }
    }
    return std::span(sites_).subspan(first, count);
  }

  u32 index_of(const NamedFrame& frame) {
    const auto [entry, is_new] = frame_indexes_.try_emplace(
        {frame.identity(), position_in_function(frame, key_)}, graph_.frames_.size());
    if (is_new) graph_.frames_.push_back(frame);
    return entry->second;
  }

  u32 place_of(const NamedFrame& frame) {
    if (keys_.place) return keys_.place(frame).value_or(none);
    return function_places_.try_emplace(frame.identity(), function_places_.size()).first->second;
  }

  u32 callee_of(Merged at, const Site& site) {
    const u32 caller = at.node;
    const auto [entry, is_new] =
        callees_.try_emplace({u64{caller} << 32 | site.frame, site.place}, nodes_.size());
    if (is_new) {
      const u32 row = row_at(site.place, at.depth);
      const u32 sibling = std::exchange(nodes_[caller].first_callee, entry->second);
      nodes_.push_back({.frame = site.frame,
                        .row = row,
                        .self_row = site.inlined ? nodes_[caller].self_row : row,
                        .caller = caller,
                        .next_sibling = sibling});
    }
    return entry->second;
  }

  u32 row_at(u32 place, u32 depth) {
    if (place == none) return none;
    const auto [entry, is_new] = row_indexes_.try_emplace({group_, place}, graph_.rows_.size());
    if (is_new) graph_.rows_.push_back({.group = group_, .place = place, .depth = depth});
    Row& row = graph_.rows_[entry->second];
    row.depth = std::min(row.depth, depth);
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
    graph_.row_nodes_.resize(graph_.rows_.size());
    // Each row's nodes on the way to the current one, and perhaps some that have been exited since.
    std::vector<std::vector<u32>> open(graph_.rows_.size());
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
        } else {
          graph_.rows_[node.row].children += node.total;
        }
        open[node.row].push_back(index);
        graph_.row_nodes_[node.row].all.push_back(index);
      }
      if (node.self_row != none && node.self.samples > 0) {
        graph_.rows_[node.self_row].self += node.self;
        graph_.row_nodes_[node.self_row].sampled.push_back(index);
        Node& own = *innermost(node.self_row, node);
        own.as_caller = without(own.as_caller, node.self);
      }
    }
  }

  CallGraph& graph_;
  std::vector<Node>& nodes_;
  const profile::Snapshot& snapshot_;
  FrameNames& names_;
  const RowKeys& keys_;
  FrameKey key_;

  u32 group_ = 0;
  std::vector<Merged> merged_;  // By StackId.
  std::vector<StackId> unmerged_;
  std::vector<Site> sites_;
  std::vector<std::pair<u32, u32>> site_ranges_;  // By the frame's number.
  FlatMap<std::pair<NamedFrame::Function, u64>, u32> frame_indexes_;
  FlatMap<NamedFrame::Function, u32> function_places_;
  FlatMap<std::pair<u64, u32>, u32> callees_;
  FlatMap<std::pair<u32, u32>, u32> row_indexes_;
};

CallGraph::CallGraph(const profile::Snapshot& snapshot, FrameNames& names, const RowKeys& keys,
                     FrameKey key) {
  Builder(*this, snapshot, names, keys, key).build();
}

Weight CallGraph::without(const Weight& whole, const Weight& part) {
  // Faded weights do not cancel exactly.
  const double samples = whole.samples - part.samples;
  return samples > 1e-6 ? Weight{samples, std::max(0.0, whole.period - part.period)} : Weight{};
}

std::optional<size_t> CallGraph::row_of(const NamedFrame::Function& function) const {
  for (const Node& node : nodes_) {
    if (node.row != none && frames_[node.frame].identity() == function) return node.row;
  }
  return std::nullopt;
}

}  // namespace hotline::analysis
