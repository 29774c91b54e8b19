#pragma once

#include <cstdlib>
#include <memory>
#include <optional>

#include <elfutils/libdw.h>

#include "binary/elf/section_image.h"

namespace hotline::binary {

// One section of call frame information (CFI), read through libdw. For one thread at a time.
class CfiTable {
 public:
  enum class Source { eh_frame, debug_frame };
  using Row = std::unique_ptr<Dwarf_Frame, decltype(&std::free)>;

  // A file that lacks the section, or in which it is damaged, gives a table without rows.
  CfiTable(const ElfFile& file, Source source);
  CfiTable(const CfiTable&) = delete;
  CfiTable& operator=(const CfiTable&) = delete;
  ~CfiTable();

  // Null if no row covers the address.
  Row row_at(ElfAddress address);

 private:
  std::optional<SectionImage> image_;
  Dwarf* dwarf_ = nullptr;  // Owns `table_`, for .debug_frame.
  Dwarf_CFI* table_ = nullptr;
};

}  // namespace hotline::binary
