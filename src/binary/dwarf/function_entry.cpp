#include "binary/dwarf/function_entry.h"

#include <dwarf.h>
#include <fmt/format.h>

#include "base/flat_map.h"

namespace hotline::binary::dwarf {
namespace {

constexpr int longest_chain_of_origins = 16;
constexpr int most_enclosures_named = 32;
constexpr size_t addresses_kept = 8;

struct EntryPosition {
  const Unit* unit = nullptr;
  u64 offset = 0;
};

EntryPosition follow_reference(const Unit& unit, const Value& reference) {
  switch (reference.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
      return {&unit, unit.offset() + reference.number};
    case DW_FORM_ref_addr:
      return {&unit.set().unit_holding(reference.number), reference.number};
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
      if (const UnitSet* common = unit.set().sections().common) {
        return {&common->unit_holding(reference.number), reference.number};
      }
      return {};
    default:
      return {};
  }
}

// What an entry and those that it refers to say together.
struct Declaration : FunctionEntry {
  EntryPosition position;  // Of the last of them, which is inside its namespace or class.
  u16 tag = 0;
  u32 declared_column = 0;
  bool is_linkage_name = false;
};

Declaration declaration_of(EntryPosition position) {
  Declaration found;
  for (int step = 0; step < longest_chain_of_origins && position.unit != nullptr; ++step) {
    const Unit& owner = *position.unit;
    ByteCursor cursor = owner.cursor_at(position.offset);
    const Abbreviation& abbreviation = owner.abbreviations()[cursor.read_uleb128()];
    const Attributes attributes = owner.read_attributes(cursor, abbreviation);
    found.position = position;
    found.identity = &owner.set().sections().info[position.offset];
    found.tag = abbreviation.tag;
    if (found.line == 0) found.line = attributes.decl_line.number;
    found.declared_column = attributes.decl_column.number;
    if (found.file_unit == nullptr && attributes.decl_file) {
      found.file = attributes.decl_file.number;
      found.file_unit = &owner;
    }
    if (const std::string_view name = owner.text_of(attributes.linkage_name); !name.empty()) {
      found.name = name;
      found.is_linkage_name = true;
      break;
    }
    if (found.name.empty()) found.name = owner.text_of(attributes.name);
    position = follow_reference(owner, attributes.origin);
  }
  return found;
}

std::optional<Declaration> enclosure_of(const Declaration& inner) {
  const auto& [unit, offset] = inner.position;
  const std::optional<u64> entry = unit->enclosures().around(offset);
  return entry ? std::optional(declaration_of({unit, *entry})) : std::nullopt;
}

// In the demangler's words. The linkage name of a class is no symbol, and is not demangled.
std::string_view name_of_enclosure(const Declaration& outer, const Declaration& inner,
                                   const DisplayNames& names) {
  if (outer.tag == DW_TAG_subprogram) return names.of(outer.name);
  if (!outer.name.empty() && !outer.is_linkage_name) return outer.name;
  if (outer.tag == DW_TAG_namespace) return "(anonymous namespace)";
  return inner.name.starts_with("operator()") ? "{lambda}" : "{unnamed type}";
}

std::string qualify(Declaration inner, const DisplayNames& names) {
  std::string name(inner.name);
  for (int count = 0; count < most_enclosures_named; ++count) {
    const std::optional<Declaration> outer = enclosure_of(inner);
    if (!outer) break;
    name = fmt::format("{}::{}", name_of_enclosure(*outer, inner, names), name);
    if (outer->tag == DW_TAG_subprogram && outer->is_linkage_name) break;
    inner = *outer;
  }
  return name;
}

}  // namespace

FunctionEntry function_of_entry(const Unit& unit, u64 entry, const DisplayNames& names) {
  const Declaration declaration = declaration_of({&unit, entry});
  FunctionEntry function = declaration;
  if (declaration.is_linkage_name || function.name.empty() || !unit.root().is_cxx) return function;
  const std::optional<Declaration> outer = enclosure_of(declaration);
  if (!outer) return function;
  if (names.demangles()) function.qualified_name = qualify(declaration, names);
  // Only a lambda's class says where it was written.
  if (function.line == 0) {
    function.line = outer->line;
    function.column = outer->declared_column;
    function.file = outer->file;
    function.file_unit = outer->file_unit;
  }
  return function;
}

UnplacedFunctions find_unplaced_functions(const Unit& unit, const ScopeIndex& scopes) {
  UnplacedFunctions functions;
  FlatMap<std::string_view, const void*> first_by_name;
  for (const auto& [address, number] : scopes.boundaries()) {
    const Scope* scope = scopes.scope_numbered(number);
    if (scope == nullptr) continue;
    const Declaration declaration = declaration_of({&unit, scope->entry});
    if (declaration.file_unit != nullptr) continue;
    UnplacedFunction& function = functions[declaration.identity];
    if (function.addresses.size() < addresses_kept) function.addresses.push_back(address);
    const void* first = first_by_name.emplace(declaration.name, declaration.identity).first->second;
    if (first != declaration.identity) function.has_namesake = functions[first].has_namesake = true;
  }
  return functions;
}

}  // namespace hotline::binary::dwarf
