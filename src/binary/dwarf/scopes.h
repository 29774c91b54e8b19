#pragma once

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
  // From here to the next boundary, this scope is the innermost.
  struct Boundary {
    u64 address;
    u32 scope;
  };

  ScopeIndex() = default;
  // Throws Malformed.
  ScopeIndex(const Unit& unit, const CodeRegions& code);

  const std::vector<Boundary>& boundaries() const { return boundaries_; }

  // These give null where there is none.
  const Scope* innermost_at(u64 address) const;
  const Scope* caller_of(const Scope& scope) const { return scope_numbered(scope.caller); }
  const Scope* scope_numbered(u32 number) const {
    return number == Scope::none ? nullptr : &scopes_[number];
  }

 private:
  struct ScopeRange {
    Range range;
    u32 scope;
  };

  std::vector<ScopeRange> collect(const Unit& unit, const CodeRegions& code);
  void flatten(std::vector<ScopeRange> ranges);

  std::vector<Scope> scopes_;  // A scope comes after those around it.
  std::vector<Boundary> boundaries_;
};

}  // namespace hotline::binary::dwarf
