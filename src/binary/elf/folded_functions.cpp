#include "binary/elf/folded_functions.h"

#include <algorithm>
#include <map>

#include "binary/display_names.h"
#include "binary/linkage_name.h"

namespace hotline::binary {
namespace {

// C libraries give a function a weak name, a reserved one, or one for each version of their ABI.
bool looks_like_an_alias(const SymbolCandidate& candidate) {
  const std::string_view name = candidate.symbol.linkage_name;
  return !is_mangled(name) && (candidate.binding == Binding::weak || name.starts_with("__") ||
                               name.starts_with("_IO_") || name.find('@') != name.npos);
}

// The variants of a constructor, and the instances of a generic Rust function, read the same.
std::vector<Symbol> one_of_each_name(const std::vector<Symbol>& symbols) {
  std::map<std::string, Symbol> by_name;
  for (const Symbol& symbol : symbols) {
    const std::string_view name = symbol.linkage_name.substr(0, symbol.linkage_name.find('@'));
    by_name.try_emplace(demangle(without_clone_suffix(name)), symbol);
  }
  std::vector<Symbol> distinct;
  if (by_name.size() == 1) return distinct;
  for (const auto& [name, symbol] : by_name) distinct.push_back(symbol);
  return distinct;
}

}  // namespace

void FoldedFunctions::add(std::span<const SymbolCandidate> symbols) {
  const auto name_of = [](const SymbolCandidate& one) { return one.symbol.linkage_name; };
  // An exported function is in two tables.
  if (std::ranges::count(symbols, name_of(symbols.front()), name_of) == std::ssize(symbols)) return;
  // Nobody writes aliases of C++ or Rust functions, so those count even among C's.
  const bool has_aliases = std::ranges::any_of(symbols, looks_like_an_alias);
  std::vector<Symbol> functions;
  for (const SymbolCandidate& one : symbols) {
    if (!has_aliases || is_mangled(name_of(one))) functions.push_back(one.symbol);
  }
  if (functions.size() > 1) groups_[symbols.front().symbol.start].symbols = std::move(functions);
}

std::span<const Symbol> FoldedFunctions::sharers_of(const Symbol& function) const {
  const auto found = groups_.find(function.start);
  if (found == groups_.end() || function.size == 0) return {};
  const Group& group = found->second;
  return group.sharers->get([&] { return one_of_each_name(group.symbols); });
}

}  // namespace hotline::binary
