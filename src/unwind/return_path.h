#pragma once

#include <optional>

#include "binary/elf_file.h"
#include "binary/module.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// The rule for x86-64 code that has no CFI, found by following it from `next` to a `ret`. Nothing
// if no way leads to one, or if the ways disagree. `function` is null if its bounds are not known.
std::optional<Rule> rule_from_return_path(const binary::ElfFile& file, ElfAddress next,
                                          bool is_return, const binary::Symbol* function);

}  // namespace hotline::unwind
