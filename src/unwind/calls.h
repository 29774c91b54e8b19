#pragma once

// The calls and jumps between functions, as x86-64 code has them.

#include <optional>
#include <vector>

#include "binary/elf_file.h"
#include "binary/module.h"

namespace hotline::unwind {

// x86 cannot be decoded backward, so the bytes before a return address may fit both kinds of call.
struct CallBefore {
  std::optional<ElfAddress> target;  // If a direct call may end there.
  bool may_be_indirect = false;

  bool exists() const { return target || may_be_indirect; }
};

CallBefore call_before(const binary::ElfFile& file, ElfAddress return_address);

struct Transfer {
  ElfAddress end;                    // Of the instruction.
  std::optional<ElfAddress> target;  // Empty if it is indirect.
};

struct Exits {
  std::vector<Transfer> jumps;  // All that are not known to stay in the function.
  std::vector<Transfer> calls;
};

// Nothing if the function cannot be decoded to its end.
std::optional<Exits> exits_of(const binary::ElfFile& file, const binary::Symbol& function);

bool is_in_plt(const binary::ElfFile& file, ElfAddress address);

}  // namespace hotline::unwind
