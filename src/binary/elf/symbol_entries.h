#pragma once

#include "binary/elf_file.h"

namespace hotline::binary {

struct SymbolEntry {
  u32 name = 0;  // An offset in the string table.
  ElfAddress address;
  u64 size = 0;
  u8 type = 0;                       // STT_*
  u8 binding = 0;                    // STB_*
  const Section* section = nullptr;  // Null if it is undefined or absolute.
};

// A .symtab or a .dynsym, of either class.
class SymbolEntries {
 public:
  SymbolEntries(const ElfFile& file, const Section& table);

  size_t size() const { return size_; }
  SymbolEntry operator[](size_t index) const;
  // It lives as long as the file.
  std::string_view name_of(const SymbolEntry& entry) const { return string_at(names_, entry.name); }

 private:
  template <typename Class>
  SymbolEntry decode(size_t index) const;

  const ElfFile& file_;
  Blob table_;
  Bytes names_;
  size_t size_;
};

}  // namespace hotline::binary
