#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

// A nameless symbol for each function that .eh_frame describes. Stripping leaves that section,
// because exceptions need it.
std::vector<SymbolCandidate> read_frame_bounds(const ElfFile& file);

}  // namespace hotline::binary
