#pragma once

#include <string>
#include <vector>

#include "analysis/calls/call_graph_style.h"
#include "analysis/calls/frame_names.h"

namespace hotline::analysis {

// Chains of calls, merged where they start alike. It borrows from the CallGraph that made it.
struct CallTree {
  const NamedFrame* frame = nullptr;  // Null at the root, which stands for all the chains.
  profile::Weight total;              // Of the chains that come this way.
  profile::Weight self;               // Of those that end here.
  bool is_row = false;                // The frame belongs to the row that the tree is for.
  // Heaviest first. With `self` they add up to `total`, unless some were under the threshold.
  std::vector<CallTree> children;

  // All its chains go on to one child, so a view may show the two as one branch.
  bool has_one_way_on() const;
};

// A node's text: NamedFrame::label(), with the line or the address if `key` tells those apart. Raw.
std::string label_of(const NamedFrame& frame, FrameKey key);

// The share that `style` shows for `node`, from 0 to 100.
double percent_of(const CallTree& node, const CallTree& parent, const CallGraphStyle& style,
                  double whole_period);

// What, beside its function, tells a frame from others under `key`.
u64 position_in_function(const NamedFrame& frame, FrameKey key);

// Names the node for `frame` under the node named `parent` (zero for a root), in the same way in
// every snapshot of a run. It is what a view keeps to remember what is expanded or selected.
u64 path_to(u64 parent, const NamedFrame& frame, FrameKey key);

}  // namespace hotline::analysis
