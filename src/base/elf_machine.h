#pragma once

#include <elf.h>

#include "base/architecture.h"
#include "base/integers.h"

namespace hotline {

// From an ELF header's e_machine and class.
inline Architecture architecture_of_elf(u16 machine, bool is_64_bit) {
  switch (machine) {
    case EM_X86_64:
      return Architecture::x86_64;
    case EM_386:
      return Architecture::x86_32;
    case EM_AARCH64:
      return Architecture::arm64;
    case EM_ARM:
      return Architecture::arm32;
    case EM_RISCV:
      return is_64_bit ? Architecture::riscv64 : Architecture::unknown;
    default:
      return Architecture::unknown;
  }
}

}  // namespace hotline
