#include "binary/elf/relocations.h"

#include "base/error.h"
#include "binary/elf/classes.h"
#include "binary/elf/symbol_entries.h"

namespace hotline::binary {
namespace {

template <typename Class>
void decode_relocations(const ElfFile& file, const Section& section,
                        const std::function<void(const Relocation&)>& visit) {
  using Word = typename Class::Word;
  constexpr int type_bits = Class::relocation_type_bits;
  constexpr u64 entries_in_a_block = 4096;
  const bool has_addends = section.type == SHT_RELA;
  const size_t stride = has_addends ? 3 : 2;
  const u64 block_size = entries_in_a_block * stride * sizeof(Word);
  for (u64 done = 0; done < section.size; done += block_size) {
    Blob block;
    try {
      block =
          file.input().read(section.offset.value + done, std::min(block_size, section.size - done));
    } catch (const Error& error) {
      return file.note_damage(section.name, error.what());
    }
    const PackedArray<Word> words(block.bytes());
    for (size_t first = 0; first + stride <= words.size(); first += stride) {
      const u64 info = words[first + 1];
      visit({words[first], static_cast<u32>(info & ((u64{1} << type_bits) - 1)),
             static_cast<u32>(info >> type_bits),
             has_addends ? std::optional<u64>(words[first + 2]) : std::nullopt});
    }
  }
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

void for_each_relocation(const ElfFile& file, const Section& section,
                         const std::function<void(const Relocation&)>& visit) {
  (file.is_64_bit() ? decode_relocations<Elf64Class>
                    : decode_relocations<Elf32Class>)(file, section, visit);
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
    for_each_relocation(file, table, [&](const Relocation& relocation) {
      const size_t size = absolute_size(file.machine(), relocation.type);
      if (relocation.symbol >= symbols.size() || relocation.target > content.size() ||
          size > content.size() - relocation.target) {
        throw Malformed("A relocation is out of bounds");
      }
      const u64 value = symbols[relocation.symbol].address.value + relocation.addend.value_or(0);
      std::memcpy(content.data() + relocation.target, &value, size);
    });
    return;
  }
}

}  // namespace hotline::binary
