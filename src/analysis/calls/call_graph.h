#pragma once

#include <optional>
#include <vector>

#include "analysis/calls/call_rows.h"
#include "base/lazy.h"

namespace hotline::analysis {

// All the stacks of a snapshot, named and summed by row. They are merged by name only once someone
// asks for calls, which most screens of a list do not. Any thread may read it. The snapshot's
// modules must outlive it.
class CallGraph {
 public:
  using Row = CallRows::Row;

  CallGraph(const profile::Snapshot& snapshot, FrameNames& names, const RowKeys& keys = {},
            FrameKey key = FrameKey::function)
      : sums_(snapshot, names, keys, key) {}

  const std::vector<Row>& rows() const { return sums_.rows; }
  const profile::Weight& total() const { return sums_.total; }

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
  class Merger;
  class TreeGrower;

  static constexpr u32 none = ~u32{0};

  // The stacks of each group form one tree, whose root has no frame. Callers come before callees.
  struct Node {
    u32 frame = none;  // Indexes CallRows::frames.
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

  struct Merged {
    std::vector<Node> nodes;
    std::vector<RowNodes> row_nodes;
  };
  const Merged& merged() const;

  // A call, as the node of the callee, and the node of the function that it is told apart by.
  struct Call {
    u32 callee;
    u32 neighbour;
  };
  std::vector<Neighbour> sum_calls(std::vector<Call> calls) const;

  static profile::Weight without(const profile::Weight& whole, const profile::Weight& part);

  CallRows sums_;
  Lazy<Merged> merged_;
};

}  // namespace hotline::analysis
