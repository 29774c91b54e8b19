#include "binary/elf/relocations.h"

#include "base/error.h"
#include "binary/elf/classes.h"
#include "binary/elf/symbol_entries.h"

namespace hotline::binary {
namespace {

template <typename Class>
std::vector<Relocation> decode_relocations(Bytes table, bool has_addends) {
  constexpr int type_bits = Class::relocation_type_bits;
  const PackedArray<typename Class::Word> words(table);
  const size_t stride = has_addends ? 3 : 2;
  std::vector<Relocation> relocations;
  for (size_t first = 0; first + stride <= words.size(); first += stride) {
    const u64 info = words[first + 1];
    relocations.push_back({words[first], static_cast<u32>(info & ((u64{1} << type_bits) - 1)),
                           static_cast<u32>(info >> type_bits)});
    if (has_addends) relocations.back().addend = words[first + 2];
  }
  return relocations;
}

// The size of the plain "symbol plus addend" that a relocation stores, or 0 for any other kind.
size_t absolute_size(u16 machine, u32 type) {
  if (machine == EM_X86_64) return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
  if (machine == EM_AARCH64) return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
  throw Malformed("Its relocations are understood for x86-64 and arm64 only");
}

}  // namespace

bool holds_relocations(const Section& section) {
  return section.type == SHT_RELA || section.type == SHT_REL;
}

std::vector<Relocation> read_relocations(const ElfFile& file, const Section& section) {
  const Blob table = file.read(section);
  const bool has_addends = section.type == SHT_RELA;
  return file.is_64_bit() ? decode_relocations<Elf64Class>(table.bytes(), has_addends)
                          : decode_relocations<Elf32Class>(table.bytes(), has_addends);
}

void apply_relocations(const ElfFile& file, const Section& section, std::span<u8> content) {
  const std::vector<Section>& sections = file.sections();
  if (section.type != SHT_PROGBITS) return;
  for (const Section& table : sections) {
    const bool applies = holds_relocations(table) && table.info == &section - sections.data();
    if (!applies || table.link >= sections.size() || sections[table.link].type != SHT_SYMTAB) {
      continue;
    }
    const SymbolEntries symbols(file, sections[table.link]);
    for (const Relocation& relocation : read_relocations(file, table)) {
      const size_t size = absolute_size(file.machine(), relocation.type);
      if (relocation.symbol >= symbols.size() || relocation.target > content.size() ||
          size > content.size() - relocation.target) {
        throw Malformed("A relocation is out of bounds");
      }
      const u64 value = symbols[relocation.symbol].address.value + relocation.addend.value_or(0);
      std::memcpy(content.data() + relocation.target, &value, size);
    }
    return;
  }
}

}  // namespace hotline::binary
