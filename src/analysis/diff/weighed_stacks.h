#pragma once

#include <vector>

#include "analysis/calls/frame_names.h"
#include "analysis/diff/profile_diff.h"
#include "analysis/diff/side.h"

namespace hotline::analysis {

// One recording's samples of one event, by stack.
struct WeighedStacks {
  Side side;
  const profile::Snapshot& snapshot;
  FrameNames& frames;
  std::vector<profile::Weight> weights;  // By StackId: of the samples that end there.
};

inline void add_weight(Change& change, Side side, const profile::Weight& weight) {
  Amount& amount = side == old_side ? change.before : change.after;
  amount.samples += weight.samples;
  amount.period += weight.period;
}

}  // namespace hotline::analysis
