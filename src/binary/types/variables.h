#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "binary/elf/cfi_table.h"
#include "binary/module.h"
#include "binary/types/type.h"

namespace hotline::binary {

// A local variable, or a piece of one, and where it is at some instruction.
struct Local {
  enum class Place {
    in_register,  // Its value is the register's plus `displacement`.
    on_entry,     // The same, for what the register held when the function was called.
    in_memory,    // Its address is.
  };

  std::string_view name;
  const Type* type = nullptr;
  bool is_library = false;  // It is declared in library code that was inlined.
  Place place = Place::in_register;
  unsigned dwarf_register = 0;
  i64 displacement = 0;
  unsigned dwarf_index = 0;  // This register is added too, times `scale`.
  i64 scale = 0;
  Extent piece;  // Of the variable.
};

// What the places of a function's variables are relative to.
struct FrameBase {
  unsigned dwarf_register;
  i64 displacement;
};

// The variables of one module. For one thread.
class Variables {
 public:
  // The module must have debug information.
  explicit Variables(const Module& module);

  // Valid for as long as this is.
  std::span<const Local> locals_at(ElfAddress instruction);

  // The type of the global that starts at `start`. The unit of `user`, an instruction that refers
  // to it, is searched first, which mostly spares reading the others. Null if it has none.
  const Type* global_at(ElfAddress start, std::optional<ElfAddress> user);

  const Type* result_of_function(ElfAddress start);

 private:
  std::optional<FrameBase> frame_base(Dwarf_Die function, ElfAddress instruction);
  std::optional<FrameBase> canonical_frame(ElfAddress instruction);
  void add_locals(const DebugInfo::Session& session, Dwarf_Die scope, ElfAddress instruction,
                  const std::optional<FrameBase>& base, std::vector<Local>& locals, int depth);
  void index_globals(Dwarf_Die scope, int depth);

  const Module& module_;
  const DebugInfo& info_;
  std::optional<CfiTable> frames_;
  TypeTable types_;
  FlatMap<ElfAddress, std::vector<Local>> locals_;
  FlatMap<ElfAddress, Dwarf_Die> globals_;
  FlatSet<const void*> indexed_units_;
  bool all_indexed_ = false;
};

}  // namespace hotline::binary
