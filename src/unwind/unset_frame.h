#pragma once

#include <optional>

#include "binary/module.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// For x86-64 code that a JIT compiler made, interrupted at `next`. Before it sets its frame
// pointer, after it restores it, and in stubs that have none, that register is the caller's. Gives
// a rule if the instructions ahead show such a state. A jump through a register may mislead, so
// check that the rule leads to code.
std::optional<Rule> rule_for_unset_frame(const binary::Module& module, ElfAddress next);

}  // namespace hotline::unwind
