#include "binary/symbol_table.h"

#include <algorithm>
#include <tuple>

namespace hotline::binary {
namespace {

// Hand-written assembly has functions with further entry points inside them, but never many.
constexpr int most_nested_symbols = 8;

// Least for the alias that a programmer is likeliest to know: malloc, not __libc_malloc.
auto obscurity(const SymbolCandidate& candidate) {
  const std::string_view name = candidate.symbol.linkage_name;
  return std::tuple(name.empty(), candidate.symbol.size == 0, candidate.binding,
                    name.find_first_not_of('_'), -std::ssize(name), name, ~candidate.symbol.size);
}

// A lambda, so that sorting inlines it.
constexpr auto start_of_candidate = [](const SymbolCandidate& one) { return one.symbol.start; };

}  // namespace

SymbolTable::SymbolTable(std::vector<SymbolCandidate> candidates, const AliasVisitor& on_aliases) {
  if (!std::ranges::is_sorted(candidates, {}, start_of_candidate)) {
    std::ranges::sort(candidates, {}, start_of_candidate);
  }
  symbols_.reserve(candidates.size());
  for (auto next = candidates.begin(); next != candidates.end();) {
    const auto first = next;
    auto best = next;
    for (++next; next != candidates.end() && next->symbol.start == best->symbol.start; ++next) {
      if (obscurity(*next) < obscurity(*best)) best = next;
    }
    symbols_.push_back(best->symbol);
    if (on_aliases && next - first > 1) on_aliases({first, next});
  }
}

const Symbol* SymbolTable::find(ElfAddress address) const {
  auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  for (int tries = 0; tries < most_nested_symbols && next != symbols_.begin(); ++tries) {
    if ((--next)->contains(address)) return &*next;
  }
  return nullptr;
}

const Symbol* SymbolTable::next_after(ElfAddress address) const {
  const auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  return next == symbols_.end() ? nullptr : &*next;
}

void SymbolTable::list_in(std::vector<const Symbol*>& list) const {
  for (const Symbol& symbol : symbols_) list.push_back(&symbol);
}

}  // namespace hotline::binary
