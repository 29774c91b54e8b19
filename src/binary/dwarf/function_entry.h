#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "binary/display_names.h"
#include "binary/dwarf/scopes.h"

namespace hotline::binary::dwarf {

// The function that an entry stands for. What is not known is empty.
struct FunctionEntry {
  std::string_view name;  // Its linkage name, else its plain name.
  // gcc records no linkage name for C++ that is private to a unit, so every lambda is `operator()`.
  // This is then the name with its namespaces, classes and functions, if it is in any.
  std::string qualified_name;
  const void* identity = nullptr;  // Equal for all its copies in a unit.
  u32 line = 0;
  u32 column = 0;  // Only of a lambda.
  u32 file = 0;
  const Unit* file_unit = nullptr;  // The unit whose line table numbers `file`.
};

// Throws Malformed.
FunctionEntry function_of_entry(const Unit& unit, u64 entry, const DisplayNames& names);

// Builds with little debug information (-g1, -gline-tables-only) do not say where some functions
// are defined. The lines of their code must then tell them apart.
struct UnplacedFunction {
  std::vector<u64> addresses;  // A few, of its own code.
  bool has_namesake = false;   // In this unit.
  Lazy<SourceLine> definition;
};
using UnplacedFunctions = std::map<const void*, UnplacedFunction>;  // By identity.

// Throws Malformed.
UnplacedFunctions find_unplaced_functions(const Unit& unit, const ScopeIndex& scopes);

}  // namespace hotline::binary::dwarf
