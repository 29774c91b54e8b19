#pragma once

#include <memory>
#include <vector>

#include "binary/elf/folded_functions.h"
#include "binary/elf/plt.h"
#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

enum class CodeKind { program, vdso, kernel };

// The functions and variables of an ELF file. Any thread may call.
//
// Most addresses lie in a symbol that states its size. The other functions are worked out when an
// address first misses those: PLT stubs, labels with no size, and what only .eh_frame knows.
class ElfSymbols {
 public:
  // `debug_file` may be null.
  ElfSymbols(const ElfFile& file, const ElfFile* debug_file, CodeKind kind);

  // No table lists the file's private functions.
  bool is_stripped() const { return is_stripped_; }

  const Symbol* function_at(ElfAddress address) const;
  std::vector<const Symbol*> functions() const;
  const Symbol* variable_at(ElfAddress address) const;
  // Both are as in Module.
  std::span<const Symbol> sharers_of(const Symbol& function) const {
    return folded_.sharers_of(function);
  }
  std::string_view unit_of(const Symbol& function) const;

 private:
  struct Source {
    const ElfFile* file;
    const Section* table;
  };
  struct Stubs {
    std::vector<PltStub> named;
    SymbolTable table;
  };

  void choose_sources(const ElfFile* debug_file);
  void read_functions();
  template <typename Visit>
  void for_each_defined(const Visit& visit) const;
  const SymbolTable& stubs() const;
  const SymbolTable& inferred() const;
  SymbolTable infer_functions() const;
  void name_jump_targets(std::vector<SymbolCandidate>& functions) const;

  const ElfFile& file_;
  CodeKind kind_;
  std::unique_ptr<ElfFile> mini_debug_info_;
  std::vector<Source> sources_;
  bool is_stripped_ = true;
  SymbolTable sized_;
  FoldedFunctions folded_;
  SymbolTable resolvers_;
  SymbolTable labels_;  // Each reaches to the end of its section. Markers have no name.
  Lazy<Stubs> stubs_;
  Lazy<SymbolTable> inferred_;
  Lazy<SymbolTable> variables_;
  Lazy<FlatMap<ElfAddress, std::string_view>> units_;
};

}  // namespace hotline::binary
