#pragma once

#include <optional>

#include "binary/elf_file.h"
#include "binary/module.h"

namespace hotline::unwind {

// How far the stack pointer is below the CFA at an instruction of an x86-64 function, by following
// the code from its start. That gives the frame pointer of a thread of which only the stack pointer
// is known. Nothing if it varies, as it does after alloca.
std::optional<u64> frame_depth_at(const binary::ElfFile& file, const binary::Symbol& function,
                                  ElfAddress address);

}  // namespace hotline::unwind
