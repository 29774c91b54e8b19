#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <elfutils/libdw.h>

#include "base/address.h"

namespace hotline::binary {

namespace dwarf {
class DwarfFile;
class Unit;
}  // namespace dwarf

// A module's DWARF through libdw, for readers of types and variables. Names and lines do not come
// this way: see dwarf/dwarf_file.h.
class DebugInfo {
 public:
  // The sole use of libdw on this module, which gives wrong answers to threads that share it. DIEs
  // and text stay valid for as long as the module lives, but may be given to libdw only during a
  // session. A thread must end one session on a module before it starts the next.
  class Session {
   public:
    // Null if libdw refuses the file. dwz's common file is attached.
    Dwarf* dwarf() const;

    // The unit that has the code at an address. For split DWARF, the unit in the .dwo file.
    std::optional<Dwarf_Die> unit_at(ElfAddress address) const;
    // Every unit of code, likewise.
    std::vector<Dwarf_Die> units() const;
    // The DW_TAG_inlined_subroutine entries around an address, innermost first, and then their
    // DW_TAG_subprogram. Lexical blocks are not listed.
    std::vector<Dwarf_Die> scopes_at(ElfAddress address) const;

   private:
    friend DebugInfo;
    explicit Session(const DebugInfo& info) : info_(info), lock_(info.mutex_) {}
    std::optional<Dwarf_Die> root_of(const dwarf::Unit* unit) const;

    const DebugInfo& info_;
    std::unique_lock<std::mutex> lock_;
  };

  explicit DebugInfo(const dwarf::DwarfFile& file);
  ~DebugInfo();

  Session session() const { return Session(*this); }

 private:
  struct Handles;

  const dwarf::DwarfFile& file_;
  std::unique_ptr<Handles> handles_;
  mutable std::mutex mutex_;
};

}  // namespace hotline::binary
