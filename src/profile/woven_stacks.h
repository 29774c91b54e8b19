#pragma once

// A woven stack has both the functions of a runtime, such as Python's, and the native frames of the
// machinery that runs them. Views see one or the other: see runtime/runtime.h.

#include <algorithm>
#include <span>
#include <vector>

#include "profile/sample.h"
#include "profile/stack_tree.h"

namespace hotline::profile {

enum class StackView { runtime, native };

inline bool is_in_view(const Frame& frame, StackView view) {
  return view == StackView::runtime ? !frame.is_machinery
                                    : !binary::ModuleTable::is_runtime(frame.module);
}

inline bool is_woven(std::span<const SampledFrame> stack) {
  return std::ranges::any_of(stack, [](const SampledFrame& one) {
    return one.frame.is_machinery || binary::ModuleTable::is_runtime(one.frame.module);
  });
}

// Every stack keeps its id, so counts need no change. One whose innermost frame is not in the view
// becomes a copy of its caller.
std::vector<StackNode> nodes_in_view(std::span<const StackNode> woven, StackView view);

}  // namespace hotline::profile
