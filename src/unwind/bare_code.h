#pragma once

#include "binary/module.h"
#include "unwind/return_path.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// The rule for code that no CFI covers, where the code itself leaves no doubt: a PLT stub, a signal
// trampoline, the program's entry, code that can be followed to its return, or a function that
// starts by setting up a frame pointer. Anything else is `undescribed`. The module must have an ELF
// file. With `is_return`, the address is the last byte of a call.
Rule rule_for_bare_code(const binary::Module& module, ElfAddress address, bool is_return,
                        const Abi& abi, ReturnPaths& paths);

}  // namespace hotline::unwind
