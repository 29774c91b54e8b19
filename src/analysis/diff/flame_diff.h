#pragma once

#include "analysis/diff/stable_names.h"
#include "analysis/diff/weighed_stacks.h"

namespace hotline::analysis {

// The stacks of both recordings as one tree, with samples and periods. A function that only one
// build inlined is still one box.
DiffFlame merge_flames(const BySide<WeighedStacks>& stacks, const StableNames& names);

}  // namespace hotline::analysis
