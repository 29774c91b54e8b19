#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/calls/call_tree.h"

namespace hotline::analysis {

// How stacks are divided among the rows of a table. A row is a pair of the caller's own numbers.
struct RowKeys {
  // From a count's event, thread and CPU; nullopt leaves it out. By default all are in group 0.
  std::function<std::optional<u32>(const profile::Count&)> group;
  // From a frame: its object, function or line. Called once for each distinct frame. Nullopt for
  // one that belongs to no row. By default each function is a row.
  std::function<std::optional<u32>(const NamedFrame&)> place;
};

// All the stacks of a snapshot, named and merged. Any thread may read it. The snapshot's modules
// must outlive it.
class CallGraph {
 public:
  struct Row {
    u32 group = 0;
    u32 place = 0;
    // Samples in the row's own code. As in a flat profile, those in an inlined function count for
    // the ELF function.
    profile::Weight self;
    // Samples with the row anywhere in their stack, each counted once.
    profile::Weight children;
    // The fewest frames above it in any stack.
    u32 depth = 0;
  };

  CallGraph(const profile::Snapshot& snapshot, FrameNames& names, const RowKeys& keys = {},
            FrameKey key = FrameKey::function);

  const std::vector<Row>& rows() const { return rows_; }
  const profile::Weight& total() const { return total_; }

  // What perf shows under rows()[row], without the nodes that are under the style's threshold.
  // `children` adds the samples of its callees to its own. `whole_period` is what 100% means.
  CallTree tree_of_row(size_t row, const CallGraphStyle& style, bool children,
                       double whole_period) const;

  // Every stack, without the nodes that weigh less than `least_period`.
  CallTree whole_tree(CallOrder order, double least_period = 0) const;

  // A direct caller or callee of a row, with the samples in which that call is under way.
  struct Neighbour {
    const NamedFrame* frame = nullptr;
    profile::Weight weight;
  };
  // Heaviest first.
  std::vector<Neighbour> callers_of(size_t row) const;
  std::vector<Neighbour> callees_of(size_t row) const;

  // The first row that the function is in.
  std::optional<size_t> row_of(const NamedFrame::Function& function) const;

 private:
  class Builder;
  class TreeGrower;

  static constexpr u32 none = ~u32{0};

  // The stacks of each group form one tree, whose root has no frame. Callers come before callees.
  struct Node {
    u32 frame = none;  // Indexes `frames_`.
    u32 row = none;
    u32 self_row = none;  // The row that samples ending here count for.
    u32 caller = none;
    u32 first_callee = none;
    u32 next_sibling = none;
    // Its place in a depth-first walk, and the first place after its subtree.
    u32 entered = 0;
    u32 exited = 0;
    profile::Weight self;
    profile::Weight total;
    // The samples in the row's callees for which this is the row's innermost node.
    profile::Weight as_caller;
  };

  // Both lists are in depth-first order.
  struct RowNodes {
    std::vector<u32> all;
    std::vector<u32> sampled;  // Those whose `self_row` it is, and that have samples.
  };

  // A call, as the node of the callee, and the node of the function that it is told apart by.
  struct Call {
    u32 callee;
    u32 neighbour;
  };
  std::vector<Neighbour> sum_calls(std::vector<Call> calls) const;

  static profile::Weight without(const profile::Weight& whole, const profile::Weight& part);

  std::vector<NamedFrame> frames_;  // One for each value of the FrameKey.
  std::vector<Node> nodes_;
  std::vector<u32> roots_;
  std::vector<Row> rows_;
  std::vector<RowNodes> row_nodes_;
  profile::Weight total_;
};

}  // namespace hotline::analysis
