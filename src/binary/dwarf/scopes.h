#pragma once

#include <string_view>
#include <vector>

#include "binary/dwarf/ranges.h"

namespace hotline::binary::dwarf {

// A function, or one inlined copy of a function.
struct Scope {
  static constexpr u32 none = ~u32{0};

  u32 entry = 0;      // Its position in .debug_info.
  u32 caller = none;  // The scope that it was inlined into.
  u32 call_file = 0;
  u32 call_line = 0;
};

// The scopes of one unit, by address. It takes one pass over the unit to build.
class ScopeIndex {
 public:
  ScopeIndex() = default;
  // Throws Malformed.
  ScopeIndex(const Unit& unit, const CodeRegions& code);

  // Both give null where there is none.
  const Scope* innermost_at(u64 address) const;
  const Scope* caller_of(const Scope& scope) const { return scope_numbered(scope.caller); }

 private:
  struct ScopeRange {
    Range range;
    u32 scope;
  };
  // From here to the next boundary, this scope is the innermost.
  struct Boundary {
    u64 address;
    u32 scope;
  };

  std::vector<ScopeRange> collect(const Unit& unit, const CodeRegions& code);
  void flatten(std::vector<ScopeRange> ranges);
  const Scope* scope_numbered(u32 number) const {
    return number == Scope::none ? nullptr : &scopes_[number];
  }

  std::vector<Scope> scopes_;  // A scope comes after those around it.
  std::vector<Boundary> boundaries_;
};

// The function that an entry stands for. What is not known is empty.
struct FunctionEntry {
  std::string_view name;  // Its linkage name, else its plain name.
  u32 line = 0;
  u32 file = 0;
  const Unit* file_unit = nullptr;  // The unit whose line table numbers `file`.
};

// Throws Malformed.
FunctionEntry function_of_entry(const Unit& unit, u64 entry);

}  // namespace hotline::binary::dwarf
