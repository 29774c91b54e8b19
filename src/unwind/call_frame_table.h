#pragma once

#include <optional>

#include <elfutils/libdw.h>

#include "binary/elf/section_image.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// One section of call frame information (CFI), read through libdw. For one thread at a time.
class CallFrameTable {
 public:
  enum class Source { eh_frame, debug_frame };

  // A file that lacks the section, or in which it is damaged, gives a table without rows.
  CallFrameTable(const binary::ElfFile& file, Source source, const Abi& abi);
  CallFrameTable(const CallFrameTable&) = delete;
  CallFrameTable& operator=(const CallFrameTable&) = delete;
  ~CallFrameTable();

  // Nothing if no row covers the address.
  std::optional<Rule> rule_at(ElfAddress address);

 private:
  const Abi& abi_;
  std::optional<binary::SectionImage> image_;
  Dwarf* dwarf_ = nullptr;  // Owns `table_`, for .debug_frame.
  Dwarf_CFI* table_ = nullptr;
};

}  // namespace hotline::unwind
