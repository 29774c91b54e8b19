#pragma once

#include "base/flat_map.h"
#include "binary/elf_file.h"

namespace hotline::unwind {

// Tells the x86-64 functions that never return, after whose calls anything at all may stand. It
// knows the runtimes' by their names, and short ones that end in those. For one thread at a time.
class NoreturnFunctions {
 public:
  explicit NoreturnFunctions(const binary::ElfFile& file) : file_(file) {}

  // False if it is not sure.
  bool contains(ElfAddress function);

 private:
  void add_stubs();
  bool has_no_way_back(ElfAddress function, size_t& steps_left);

  const binary::ElfFile& file_;
  bool has_stubs_ = false;
  FlatMap<ElfAddress, bool> known_;
};

}  // namespace hotline::unwind
