#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

// The functions in the table that Go's runtime keeps for its own tracebacks, and that stripping
// therefore leaves. Knows the layout of Go 1.18 and later.
std::vector<SymbolCandidate> read_go_functions(const ElfFile& file);

}  // namespace hotline::binary
