#pragma once

// Masks for SampleFields::user_registers on this machine, in the numbering of the kernel's
// asm/perf_regs.h.

#include <string_view>

#include "base/integers.h"

namespace hotline::capture {

// All that the kernel will sample. Throws Error on an architecture that hotline does not know.
u64 general_registers();

// "ax,sp,ip". Throws Error, which lists the names.
u64 registers_named(std::string_view list);

}  // namespace hotline::capture
