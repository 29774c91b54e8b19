#pragma once

#include <string>
#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

struct PltStub {
  ElfAddress start;
  u64 size = 0;
  std::string name;  // "memcpy@plt"
};

bool is_plt(const Section& section);

// `resolvers` are the file's indirect functions, which name the stubs that lead to them.
std::vector<PltStub> read_plt_stubs(const ElfFile& file, const SymbolTable& resolvers);

}  // namespace hotline::binary
