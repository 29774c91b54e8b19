#pragma once

#include <optional>
#include <set>

#include "base/flat_map.h"
#include "binary/elf_file.h"
#include "binary/module.h"
#include "unwind/code_path.h"
#include "unwind/noreturn.h"

namespace hotline::unwind {

// Finds rules for x86-64 code that has no CFI, by following it to a `ret`. This needs no symbol
// table, and serves hand-written assembly as well as stripped programs that keep frame pointers.
// For one thread at a time.
class ReturnPaths {
 public:
  explicit ReturnPaths(const binary::ElfFile& file) : file_(file), noreturn_(file) {}

  // Nothing if no way leads from `next` to a `ret`, or if the ways disagree. `function` is null if
  // its bounds are not known.
  std::optional<Rule> rule_at(ElfAddress next, bool is_return, const binary::Symbol* function);

 private:
  class Search;

  const binary::ElfFile& file_;
  NoreturnFunctions noreturn_;
  // How the way ends from each branch or call that a search has passed. In a large stripped
  // program, most searches soon meet one.
  FlatMap<u64, const SymbolicRegisters*> endings_;
  std::set<SymbolicRegisters> distinct_endings_;
};

}  // namespace hotline::unwind
