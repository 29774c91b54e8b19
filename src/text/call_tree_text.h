#pragma once

#include <optional>
#include <string>

#include "analysis/calls/call_tree.h"

namespace hotline::text {

// What `style` shows for a node: "41.55%", a period or a number of samples.
std::string call_tree_value(const analysis::CallTree& node, const analysis::CallTree& parent,
                            const analysis::CallGraphStyle& style, double whole_period);

// Appends the tree of a table's row in perf's --stdio layout, or nothing if it is empty. If the row
// starts with its function's name, `row_is_named`, the tree does not start with that again.
void append_call_tree(std::string& output, const analysis::CallTree& tree,
                      const analysis::CallGraphStyle& style, double whole_period, bool row_is_named,
                      std::optional<size_t> screen_width = {});

}  // namespace hotline::text
