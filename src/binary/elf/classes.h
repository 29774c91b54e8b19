#pragma once

// The two layouts of ELF's structures, for code that is written once for both.

#include <bit>

#include <elf.h>

#include "base/integers.h"

namespace hotline::binary {

constexpr u8 host_byte_order =
    std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;

struct Elf32Class {
  using FileHeader = Elf32_Ehdr;
  using SegmentHeader = Elf32_Phdr;
  using SectionHeader = Elf32_Shdr;
  using CompressionHeader = Elf32_Chdr;
  using SymbolEntry = Elf32_Sym;
  using Word = u32;
  static constexpr int relocation_type_bits = 8;
};

struct Elf64Class {
  using FileHeader = Elf64_Ehdr;
  using SegmentHeader = Elf64_Phdr;
  using SectionHeader = Elf64_Shdr;
  using CompressionHeader = Elf64_Chdr;
  using SymbolEntry = Elf64_Sym;
  using Word = u64;
  static constexpr int relocation_type_bits = 32;
};

}  // namespace hotline::binary
