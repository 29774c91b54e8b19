#pragma once

#include <vector>

#include "base/architecture.h"
#include "base/bytes.h"
#include "isa/instruction.h"

namespace hotline::isa {

// Only x86 has a choice.
enum class Syntax { att, intel };

// Decodes `code`, which is at `start`, into instructions that cover every byte of it. The first
// call loads LLVM. Throws Error if that fails, or the architecture is not supported. Any thread.
std::vector<Instruction> disassemble(Architecture architecture, Bytes code, ElfAddress start,
                                     Syntax syntax = Syntax::att);

}  // namespace hotline::isa
