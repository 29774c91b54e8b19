#pragma once

#include <functional>
#include <optional>

#include "binary/elf_file.h"

namespace hotline::binary {

struct Relocation {
  u64 target = 0;  // An address; in a relocatable file, an offset in the section.
  u32 type = 0;
  u32 symbol = 0;
  std::optional<u64> addend;  // Without one, it is stored at the target.
};

bool holds_relocations(const Section& section);
// A browser has a million, so they are read a block at a time.
void for_each_relocation(const ElfFile& file, const Section& section,
                         const std::function<void(const Relocation&)>& visit);

// Fills in the addresses and offsets in a debug section of a kernel module, which was never
// linked. Throws Malformed.
void apply_relocations(const ElfFile& file, const Section& section, std::span<u8> content);

}  // namespace hotline::binary
