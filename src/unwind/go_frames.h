#pragma once

#include "binary/go/go_table.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// The rule for Go code. It comes before Go's own CFI, which takes no notice of switches of stack
// and so gives false callers. Nothing if this architecture has no such rules.
std::optional<Rule> rule_for_go(const binary::GoTable::Frame& frame, bool is_return,
                                const Abi& abi);

}  // namespace hotline::unwind
