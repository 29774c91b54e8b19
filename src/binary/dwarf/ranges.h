#pragma once

#include <vector>

#include "binary/dwarf/unit.h"
#include "binary/elf_file.h"

namespace hotline::binary::dwarf {

struct Range {
  u64 start = 0;
  u64 end = 0;
};

// Replaces `ranges` with the addresses that an entry covers, some of which may be empty. Throws
// Malformed.
void read_ranges(const Unit& unit, const Attributes& attributes, std::vector<Range>& ranges);

// Where a file's code is. A linker that drops a function keeps its DWARF, and moves it to address
// zero or to the top of memory, from where it may reach over real code. This tells the two apart.
class CodeRegions {
 public:
  explicit CodeRegions(const ElfFile& file);

  bool contains(u64 address) const;

 private:
  std::vector<Range> regions_;  // Sorted.
};

}  // namespace hotline::binary::dwarf
