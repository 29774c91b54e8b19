#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/calls/call_tree.h"

namespace hotline::text {

// The nodes under the root as one array, each before its children and with its `depth`. Stacks
// can be deeper than JSON readers will nest.
nlohmann::ordered_json call_tree_json(const analysis::CallTree& tree, analysis::FrameKey key);

}  // namespace hotline::text
