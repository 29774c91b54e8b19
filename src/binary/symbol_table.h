#pragma once

#include <functional>
#include <span>
#include <vector>

#include "binary/module.h"

namespace hotline::binary {

enum class Binding : u8 { global, local, weak };

struct SymbolCandidate {
  Symbol symbol;
  Binding binding = Binding::global;
};

// Symbols by address. The text of their names belongs to someone else.
class SymbolTable {
 public:
  SymbolTable() = default;
  // Keeps one of the candidates that start at each address, whatever their order.
  // `on_aliases` is told of each address that has several.
  using AliasVisitor = std::function<void(std::span<const SymbolCandidate>)>;
  explicit SymbolTable(std::vector<SymbolCandidate> candidates,
                       const AliasVisitor& on_aliases = {});
  // They ascend, and no two start together.
  static SymbolTable of_sorted(std::vector<Symbol> symbols) {
    SymbolTable table;
    table.symbols_ = std::move(symbols);
    return table;
  }

  // The innermost symbol that holds the address, or null.
  const Symbol* find(ElfAddress address) const;
  // The first symbol that starts after the address, or null.
  const Symbol* next_after(ElfAddress address) const;

  std::span<const Symbol> all() const { return symbols_; }
  void list_in(std::vector<const Symbol*>& list) const;

 private:
  std::vector<Symbol> symbols_;
};

}  // namespace hotline::binary
