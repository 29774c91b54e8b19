#pragma once

// Small readers of DWARF entries. The caller holds a DebugInfo::Session.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <elfutils/libdw.h>

#include "base/integers.h"

namespace hotline::binary::dies {

// Damaged DWARF may nest or refer without end.
constexpr int deepest_nesting = 64;

int tag_of(Dwarf_Die die);
std::string_view own_name(Dwarf_Die die);
std::vector<Dwarf_Die> children_of(Dwarf_Die die);
std::optional<u64> number_in(Dwarf_Die die, unsigned attribute);
std::optional<Dwarf_Die> type_of(Dwarf_Die die);

// Without typedefs and qualifiers.
Dwarf_Die bare(Dwarf_Die type);
std::optional<u64> size_of(Dwarf_Die type);
// As source would have it, but without namespaces and qualifiers. Empty for an unnamed type.
std::string spelling_of(Dwarf_Die type);

// The number of elements in each dimension. Zero where it is not stated.
std::vector<u64> dimensions_of(Dwarf_Die array);

bool is_in_cxx_unit(Dwarf_Die die);

// Whether it comes from the standard library or a system header. Nothing if it names no file.
std::optional<bool> is_from_library_file(Dwarf_Die die);
bool is_library_type(Dwarf_Die type);

}  // namespace hotline::binary::dies
