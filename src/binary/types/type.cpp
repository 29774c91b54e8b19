#include "binary/types/type.h"

#include <algorithm>
#include <ranges>

#include <dwarf.h>
#include <fmt/format.h>

#include "binary/types/dies.h"

namespace hotline::binary {
namespace {

using Kind = Type::Kind;

Kind kind_of_entry(Dwarf_Die type) {
  switch (dies::tag_of(type)) {
    case DW_TAG_base_type: {
      const std::optional<u64> encoding = dies::number_in(type, DW_AT_encoding);
      if (encoding == DW_ATE_complex_float) return Kind::other;
      return encoding == DW_ATE_float ? Kind::floating : Kind::integer;
    }
    case DW_TAG_enumeration_type:
      return Kind::integer;
    case DW_TAG_pointer_type:
      return dies::own_name(type).starts_with('&') ? Kind::reference : Kind::pointer;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return Kind::reference;
    case DW_TAG_array_type:
      return dwarf_hasattr(&type, DW_AT_GNU_vector) != 0 ? Kind::other : Kind::array;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
      return Kind::structure;
    case DW_TAG_union_type:
      return Kind::overlay;
    default:
      return Kind::other;
  }
}

std::optional<Extent> extent_of_member(Dwarf_Die member, const Type& type, Kind holder) {
  const std::optional<u64> bits = dies::number_in(member, DW_AT_bit_size);
  if (const std::optional<u64> bit = dies::number_in(member, DW_AT_data_bit_offset)) {
    return Extent{*bit / 8, (*bit % 8 + bits.value_or(1) + 7) / 8};
  }
  std::optional<u64> offset = dies::number_in(member, DW_AT_data_member_location);
  if (!offset && holder == Kind::overlay) offset = 0;
  // Before DWARF 5, a bit field is counted from the top of the word that it is in.
  if (const std::optional<u64> from_top = dies::number_in(member, DW_AT_bit_offset);
      offset && bits && from_top) {
    const u64 bit = 8 * (*offset + type.size()) - *from_top - *bits;
    return Extent{bit / 8, (bit % 8 + *bits + 7) / 8};
  }
  return offset ? std::optional(Extent{*offset, type.size()}) : std::nullopt;
}

std::string_view written_name(std::string_view member) {
  // gcc puts this before a lambda's captures, and rustc before a tuple's numbers.
  if (member.starts_with("__")) member.remove_prefix(2);
  if (member.starts_with("_ref__")) member.remove_prefix(6);
  return member;
}

// No address space holds more, and offsets must not overflow.
u64 believable(u64 size) { return size >> 48 == 0 ? size : 0; }

bool is_only_declared(Dwarf_Die type) { return dwarf_hasattr(&type, DW_AT_declaration) != 0; }

}  // namespace

const Type* TypeTable::type_of(const DebugInfo::Session& session, Dwarf_Die entry, int depth) {
  const std::optional<Dwarf_Die> written = dies::type_of(entry);
  if (!written || depth > dies::deepest_nesting) return nullptr;
  if (const auto known = by_entry_.find(written->addr); known != by_entry_.end()) {
    return known->second;
  }
  Type& type = types_.emplace_back();
  by_entry_.emplace(written->addr, &type);
  type.table_ = this;
  type.die_ = dies::bare(*written);
  type.kind_ = kind_of_entry(type.die_);
  if (type.kind_ == Kind::structure && is_only_declared(type.die_)) {
    type.die_ = definition_of(session, type.die_);
  }
  type.name_ = dies::spelling_of(*written);
  type.size_ = believable(dies::size_of(type.die_).value_or(0));
  if (type.kind_ == Kind::array) read_array(session, type, depth);
  if (type.kind_ == Kind::structure || type.kind_ == Kind::overlay) {
    const std::string_view own = dies::own_name(type.die_);
    const std::string_view name = own.empty() ? type.name_ : own;
    if (name.find_first_of("<({") != 0) type.structure_name_ = name;
  }
  return &type;
}

void TypeTable::read_array(const DebugInfo::Session& session, Type& type, int depth) {
  const Type* element = type_of(session, type.die_, depth + 1);
  const std::vector<u64> counts = dies::dimensions_of(type.die_);
  if (element == nullptr || counts.empty()) {
    type.kind_ = Kind::other;
    return;
  }
  for (const u64 count : counts | std::views::drop(1) | std::views::reverse) {
    Type& row = types_.emplace_back(type);
    row.name_ = fmt::format("{}[{}]", element->name(), count);
    row.size_ = believable(count * element->size());
    row.inner_ = std::exchange(element, &row);
  }
  type.size_ = believable(counts.front() * element->size());
  type.inner_ = element;
}

// `budget` bounds the base classes looked into.
void TypeTable::add_members(const DebugInfo::Session& session, const Type& structure, u64 start,
                            std::vector<Member>& members, int& budget) {
  for (Dwarf_Die child : dies::children_of(structure.die_)) {
    const int tag = dies::tag_of(child);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || is_only_declared(child)) continue;
    const Type* type = type_of(session, child);
    std::optional<Extent> extent =
        type != nullptr ? extent_of_member(child, *type, structure.kind_) : std::nullopt;
    if (!extent) continue;
    extent->offset += start;
    if (tag == DW_TAG_member) {
      members.push_back({written_name(dies::own_name(child)), type, &structure, *extent,
                         dwarf_hasattr(&child, DW_AT_bit_size) != 0});
    } else if (--budget >= 0) {
      add_members(session, *type, extent->offset, members, budget);
    }
  }
}

void TypeTable::index_classes(Dwarf_Die scope, const std::string& prefix, int depth) {
  for (const Dwarf_Die& child : dies::children_of(scope)) {
    const bool is_class = kind_of_entry(child) == Kind::structure;
    const std::string_view own = dies::own_name(child);
    if ((!is_class && dies::tag_of(child) != DW_TAG_namespace) || own.empty()) continue;
    const std::string name = fmt::format("{}::{}", prefix, own);
    if (is_class && is_only_declared(child)) {
      declared_classes_.emplace(child.addr, name);
    } else if (is_class) {
      defined_classes_.emplace(name, child);
    }
    if (depth < dies::deepest_nesting) index_classes(child, name, depth + 1);
  }
}

// C has no rule that gives one name one meaning, and a unit that uses a structure defines it.
Dwarf_Die TypeTable::definition_of(const DebugInfo::Session& session, Dwarf_Die declaration) {
  if (!dies::is_in_cxx_unit(declaration)) return declaration;
  if (!std::exchange(has_indexed_classes_, true)) {
    for (const Dwarf_Die& unit : session.units()) {
      if (dies::is_in_cxx_unit(unit)) index_classes(unit, "", 0);
    }
  }
  const auto name = declared_classes_.find(declaration.addr);
  if (name == declared_classes_.end()) return declaration;
  const auto definition = defined_classes_.find(name->second);
  return definition != defined_classes_.end() ? definition->second : declaration;
}

bool Type::is_library() const {
  if (!is_library_) {
    const DebugInfo::Session session = table_->info_.session();
    is_library_ = dies::is_library_type(die_);
  }
  return *is_library_;
}

std::span<const Member> Type::members() const {
  if (kind_ != Kind::structure && kind_ != Kind::overlay) return {};
  if (!members_) {
    const DebugInfo::Session session = table_->info_.session();
    int budget = dies::deepest_nesting;
    table_->add_members(session, *this, 0, members_.emplace(), budget);
    std::ranges::stable_sort(*members_, {}, [](const Member& one) { return one.extent.offset; });
  }
  return *members_;
}

const Type* Type::inner() const {
  if (inner_) return *inner_;
  const DebugInfo::Session session = table_->info_.session();
  inner_ = nullptr;
  if (kind_ == Kind::pointer || kind_ == Kind::reference) inner_ = table_->type_of(session, die_);
  if (kind_ != Kind::structure) return *inner_;
  const std::vector<Dwarf_Die> children = dies::children_of(die_);
  const auto first = std::ranges::find(children, DW_TAG_template_type_parameter, dies::tag_of);
  if (first != children.end()) inner_ = table_->type_of(session, *first);
  return *inner_;
}

bool Type::is_flexible() const {
  if (kind_ != Kind::structure || members().empty()) return false;
  const Type& last = *members().back().type;
  return last.kind() == Kind::array && last.size() == 0;
}

}  // namespace hotline::binary
