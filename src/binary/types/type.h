#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "binary/debug_info.h"

namespace hotline::binary {

class Type;
class TypeTable;

struct Extent {
  u64 offset = 0;
  u64 size = 0;

  bool contains(u64 position) const { return position - offset < size; }
};

struct Member {
  std::string_view name;  // As it was written. Empty for an anonymous structure or union.
  const Type* type = nullptr;
  const Type* declarer = nullptr;  // The structure, or the base class that has it.
  Extent extent;
  bool is_bit_field = false;
};

// A type in a module's debug information, without its typedefs and qualifiers but for their name.
// It lives as long as its table, and is for the same thread.
class Type {
 public:
  enum class Kind { integer, floating, pointer, reference, array, structure, overlay, other };

  // As source would have it, but without namespaces and qualifiers. It may be empty.
  const std::string& name() const { return name_; }
  // That of the structure itself, which all its typedefs share. Closures and tuples have none.
  const std::string& structure_name() const { return structure_name_; }
  Kind kind() const { return kind_; }
  u64 size() const { return size_; }  // Zero if it is not known.
  // It comes from the standard library or a system header, so its members mean little to the user.
  bool is_library() const;

  // Of a structure or union, with those of its base classes.
  std::span<const Member> members() const;
  // Of an array, one dimension at a time; what a pointer points to; or a template's first type.
  const Type* inner() const;
  // Its last member is an array of no stated length.
  bool is_flexible() const;

 private:
  friend TypeTable;

  TypeTable* table_ = nullptr;
  Dwarf_Die die_{};
  std::string name_;
  std::string structure_name_;
  Kind kind_ = Kind::other;
  u64 size_ = 0;
  mutable std::optional<bool> is_library_;
  mutable std::optional<std::vector<Member>> members_;
  mutable std::optional<const Type*> inner_;
};

// Reads each type of a module once. For one thread.
class TypeTable {
 public:
  explicit TypeTable(const DebugInfo& info) : info_(info) {}

  // The type that an entry, such as a variable, has. Null if it has none.
  const Type* type_of(const DebugInfo::Session& session, Dwarf_Die entry, int depth = 0);

 private:
  friend Type;

  void read_array(const DebugInfo::Session& session, Type& type, int depth);
  void add_members(const DebugInfo::Session& session, const Type& structure, u64 start,
                   std::vector<Member>& members, int& budget);
  Dwarf_Die definition_of(const DebugInfo::Session& session, Dwarf_Die declaration);
  void index_classes(Dwarf_Die scope, const std::string& prefix, int depth);

  const DebugInfo& info_;
  std::deque<Type> types_;
  FlatMap<const void*, const Type*> by_entry_;
  // A C++ unit may only declare a class that it uses. These go by names with their namespaces.
  bool has_indexed_classes_ = false;
  FlatMap<const void*, std::string> declared_classes_;
  FlatMap<std::string, Dwarf_Die> defined_classes_;
};

}  // namespace hotline::binary
