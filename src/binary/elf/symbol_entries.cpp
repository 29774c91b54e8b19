#include "binary/elf/symbol_entries.h"

#include "binary/elf/classes.h"

namespace hotline::binary {

SymbolEntries::SymbolEntries(const ElfFile& file, const Section& table)
    : file_(file),
      table_(file.read(table)),
      size_(table_.size() / (file.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym))) {
  const std::vector<Section>& sections = file.sections();
  if (table.link < sections.size() && sections[table.link].type == SHT_STRTAB) {
    names_ = file.bytes_of(sections[table.link]);
  }
}

SymbolEntry SymbolEntries::operator[](size_t index) const {
  return file_.is_64_bit() ? decode<Elf64Class>(index) : decode<Elf32Class>(index);
}

template <typename Class>
SymbolEntry SymbolEntries::decode(size_t index) const {
  const auto raw = PackedArray<typename Class::SymbolEntry>(table_.bytes())[index];
  SymbolEntry entry{raw.st_name, ElfAddress(raw.st_value), raw.st_size,
                    static_cast<u8>(ELF64_ST_TYPE(raw.st_info)),
                    static_cast<u8>(ELF64_ST_BIND(raw.st_info))};
  if (raw.st_shndx != SHN_UNDEF && raw.st_shndx < file_.sections().size()) {
    entry.section = &file_.sections()[raw.st_shndx];
    if (file_.is_relocatable()) entry.address = entry.section->address + raw.st_value;
  }
  // The lowest bit says that the function is Thumb code.
  if (file_.machine() == EM_ARM && entry.type == STT_FUNC) entry.address.value &= ~u64{1};
  return entry;
}

}  // namespace hotline::binary
