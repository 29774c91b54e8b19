#include "binary/types/dies.h"

#include <algorithm>
#include <array>

#include <dwarf.h>
#include <fmt/format.h>

#include "binary/types/library_code.h"

namespace hotline::binary::dies {
namespace {

// libdw has no way up from an entry, but entries are stored in order, each after its parent.
std::string_view outermost_namespace(Dwarf_Die die) {
  Dwarf_Die unit;
  Dwarf_Die child;
  if (dwarf_diecu(&die, &unit, nullptr, nullptr) == nullptr || dwarf_child(&unit, &child) != 0) {
    return {};
  }
  Dwarf_Die holder = child;
  while (dwarf_siblingof(&child, &child) == 0 && child.addr <= die.addr) holder = child;
  return tag_of(holder) == DW_TAG_namespace ? own_name(holder) : std::string_view();
}

std::string spell(Dwarf_Die type, int depth) {
  // A template's own words for its parameters say nothing.
  constexpr std::array aliases{"value_type", "element_type", "reference", "pointer", "_Type"};
  const std::string_view name = own_name(type);
  const bool is_alias = tag_of(type) == DW_TAG_typedef && std::ranges::count(aliases, name) != 0;
  if (!name.empty() && !is_alias) return std::string(name);
  const std::optional<Dwarf_Die> inner = type_of(type);
  std::string text = inner && depth < deepest_nesting ? spell(*inner, depth + 1) : "void";
  switch (tag_of(type)) {
    case DW_TAG_pointer_type:
      return text + "*";
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return text + "&";
    case DW_TAG_atomic_type:
      return "_Atomic " + text;
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
      return text;
    case DW_TAG_array_type:
      for (const u64 count : dimensions_of(type)) text += fmt::format("[{}]", count);
      return text;
    default:
      return {};
  }
}

}  // namespace

int tag_of(Dwarf_Die die) { return dwarf_tag(&die); }

std::string_view own_name(Dwarf_Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::optional<u64> number_in(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr(&die, attribute, &found), &number) != 0) return std::nullopt;
  return number;
}

std::optional<Dwarf_Die> type_of(Dwarf_Die die) {
  Dwarf_Attribute found;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &found), &type) == nullptr) {
    return std::nullopt;
  }
  // With type units, this entry is a stub that names the real one.
  Dwarf_Die real;
  const bool stub = dwarf_formref_die(dwarf_attr(&type, DW_AT_signature, &found), &real) != nullptr;
  return stub ? real : type;
}

Dwarf_Die bare(Dwarf_Die type) {
  for (int depth = 0; depth < deepest_nesting; ++depth) {
    const int tag = tag_of(type);
    const bool wraps = tag == DW_TAG_typedef || tag == DW_TAG_const_type ||
                       tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
                       tag == DW_TAG_atomic_type;
    const std::optional<Dwarf_Die> inner = wraps ? type_of(type) : std::nullopt;
    if (!inner) break;
    type = *inner;
  }
  return type;
}

std::optional<u64> size_of(Dwarf_Die type) {
  type = bare(type);
  Dwarf_Word size = 0;
  if (dwarf_aggregate_size(&type, &size) != 0 || size == 0) return std::nullopt;
  return size;
}

std::string spelling_of(Dwarf_Die type) { return spell(type, 0); }

std::vector<u64> dimensions_of(Dwarf_Die array) {
  std::vector<u64> counts;
  for (const Dwarf_Die& range : children_of(array)) {
    if (tag_of(range) != DW_TAG_subrange_type) continue;
    const std::optional<u64> last = number_in(range, DW_AT_upper_bound);
    counts.push_back(number_in(range, DW_AT_count).value_or(last ? *last + 1 : 0));
  }
  return counts;
}

bool is_in_cxx_unit(Dwarf_Die die) {
  Dwarf_Die unit;
  if (dwarf_diecu(&die, &unit, nullptr, nullptr) == nullptr) return false;
  const int language = dwarf_srclang(&unit);
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

std::optional<bool> is_from_library_file(Dwarf_Die die) {
  // libdw asserts on the file of an entry in a split unit.
  Dwarf_Attribute attribute;
  Dwarf_Die unit;
  const bool has_files = dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute) != nullptr &&
                         dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr,
                                      nullptr, nullptr) != nullptr &&
                         dwarf_hasattr(&unit, DW_AT_stmt_list) != 0;
  const char* file = has_files ? dwarf_decl_file(&die) : nullptr;
  return file != nullptr ? std::optional(is_toolchain_source(file)) : std::nullopt;
}

// Rust's and Go's compilers name no file for a type.
bool is_library_type(Dwarf_Die type) {
  type = bare(type);
  if (const std::optional<bool> known = is_from_library_file(type)) return *known;
  constexpr std::array starts{
      "__", "&", "*", "[]", "alloc::", "sync.", "sync/", "runtime.", "internal/", "hchan<"};
  const std::string_view name = own_name(type);
  if (std::ranges::any_of(starts, [name](const char* start) { return name.starts_with(start); })) {
    return true;
  }
  const std::string_view space = outermost_namespace(type);
  return space == "std" || space == "core" || space == "alloc" || space == "hashbrown" ||
         space == "__gnu_cxx" || name == "string";
}

}  // namespace hotline::binary::dies
