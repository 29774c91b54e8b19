#include "binary/elf/cfi_table.h"

#include "binary/elf/cfi_limits.h"

namespace hotline::binary {

CfiTable::CfiTable(const ElfFile& file, Source source) {
  const std::string_view name = source == Source::eh_frame ? ".eh_frame" : ".debug_frame";
  const Section* section = file.find_section(name);
  const auto entries = section != nullptr ? entries_within_limits(file, *section) : std::nullopt;
  if (!entries) return;

  std::vector<std::string_view> sections{name};
  if (source == Source::eh_frame) {
    // Without the index, which static programs lack, libdw reads entries until it finds one.
    if (has_sound_index(file, *section, *entries)) {
      sections.insert(sections.begin(), ".eh_frame_hdr");
    }
    table_ = dwarf_getcfi_elf(image_.emplace(file, sections).handle());
  } else {
    dwarf_ = dwarf_begin_elf(image_.emplace(file, sections).handle(), DWARF_C_READ, nullptr);
    table_ = dwarf_getcfi(dwarf_);
  }
}

CfiTable::~CfiTable() {
  if (dwarf_ != nullptr) {
    dwarf_end(dwarf_);
  } else {
    dwarf_cfi_end(table_);
  }
}

CfiTable::Row CfiTable::row_at(ElfAddress address) {
  Dwarf_Frame* row = nullptr;
  return {dwarf_cfi_addrframe(table_, address.value, &row) == 0 ? row : nullptr, &std::free};
}

}  // namespace hotline::binary
