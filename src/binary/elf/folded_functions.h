#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "base/lazy.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

// The functions that share their code, because a linker (--icf) or a compiler found it to be the
// same. Any one of their names would be wrong for samples that came through another.
//
// A symbol table does not say whether names at one address are folded functions, or aliases that a
// programmer gave to one function, as malloc and __libc_malloc are. So this goes by what aliases
// look like. To take aliases for folded functions only makes a name longer.
class FoldedFunctions {
 public:
  // While the table is built: all the symbols at one address.
  void add(std::span<const SymbolCandidate> symbols);

  // Any thread. As Module::sharers_of().
  std::span<const Symbol> sharers_of(const Symbol& function) const;

 private:
  struct Group {
    std::vector<Symbol> symbols;
    // Telling takes demangling, so it waits until the code is sampled.
    std::unique_ptr<Lazy<std::vector<Symbol>>> sharers =
        std::make_unique<Lazy<std::vector<Symbol>>>();
  };

  FlatMap<ElfAddress, Group> groups_;
};

}  // namespace hotline::binary
