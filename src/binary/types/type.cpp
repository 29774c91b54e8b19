#include "binary/types/type.h"

#include <dwarf.h>
#include <fmt/format.h>

#include "binary/types/dies.h"

namespace hotline::binary {
namespace {

// A member or an array element, and where it is in what holds it.
struct Inside {
  Dwarf_Die type;
  Extent extent;
  std::string_view name;  // Of a member.
  Dwarf_Die declarer;     // Of a member: the structure, or the base class that has it.
  std::vector<u64> indexes;
};

constexpr u64 unbounded_size = u64{1} << 48;

bool is_structure(Dwarf_Die type) {
  return dies::tag_of(type) == DW_TAG_structure_type || dies::tag_of(type) == DW_TAG_class_type;
}

std::optional<Extent> extent_of_member(Dwarf_Die member, Dwarf_Die type) {
  if (const std::optional<u64> bit = dies::number_in(member, DW_AT_data_bit_offset)) {
    const u64 bits = dies::number_in(member, DW_AT_bit_size).value_or(1);
    return Extent{*bit / 8, (*bit % 8 + bits + 7) / 8};
  }
  const std::optional<u64> offset = dies::number_in(member, DW_AT_data_member_location);
  if (!offset) return std::nullopt;
  const bool flexible = dies::tag_of(dies::bare(type)) == DW_TAG_array_type;
  return Extent{*offset, dies::size_of(type).value_or(flexible ? unbounded_size : 1)};
}

// `budget` bounds the base classes looked into.
std::optional<Inside> member_at(Dwarf_Die structure, u64 offset, int& budget) {
  std::optional<Inside> best;
  for (const Dwarf_Die& child : dies::children_of(structure)) {
    const int tag = dies::tag_of(child);
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) continue;
    const std::optional<Dwarf_Die> type = dies::type_of(child);
    const std::optional<Extent> extent = type ? extent_of_member(child, *type) : std::nullopt;
    if (!extent || offset - extent->offset >= extent->size) continue;
    std::optional<Inside> found = Inside{*type, *extent, dies::own_name(child), structure};
    if (tag == DW_TAG_inheritance) {
      if (--budget < 0) break;
      found = member_at(dies::bare(*type), offset - extent->offset, budget);
      if (found) found->extent.offset += extent->offset;
    }
    // Empty members share their byte with a real one.
    if (found && (!best || found->extent.size > best->extent.size)) best = found;
  }
  return best;
}

std::optional<Inside> element_at(Dwarf_Die array, u64 offset) {
  const std::optional<Dwarf_Die> type = dies::type_of(array);
  const std::optional<u64> size = type ? dies::size_of(*type) : std::nullopt;
  if (!size) return std::nullopt;
  u64 number = offset / *size;
  Inside element{*type, {number * *size, *size}};
  element.indexes = dies::dimensions_of(array);
  if (element.indexes.empty()) return std::nullopt;
  for (size_t dimension = element.indexes.size() - 1; dimension > 0; --dimension) {
    const u64 count = std::max<u64>(element.indexes[dimension], 1);
    element.indexes[dimension] = number % count;
    number /= count;
  }
  element.indexes.front() = number;
  return element;
}

// Nothing for padding, for scalars, and for unions, whose active member is not known.
std::optional<Inside> step_into(Dwarf_Die type, u64 offset) {
  type = dies::bare(type);
  int budget = dies::deepest_nesting;
  if (is_structure(type)) return member_at(type, offset, budget);
  const bool array =
      dies::tag_of(type) == DW_TAG_array_type && !dwarf_hasattr(&type, DW_AT_GNU_vector);
  return array ? element_at(type, offset) : std::nullopt;
}

// The name that the user knows a structure by. Closures and tuples have none.
std::string name_of_structure(Dwarf_Die written, Dwarf_Die declarer) {
  std::string name(dies::own_name(declarer));
  if (name.empty()) name = dies::spelling_of(written);
  return name.find_first_of("<({") == 0 ? std::string() : name;
}

std::string_view written_name(std::string_view member) {
  // gcc puts this before a lambda's captures, and rustc before a tuple's numbers.
  if (member.starts_with("__")) member.remove_prefix(2);
  if (member.starts_with("_ref__")) member.remove_prefix(6);
  return member;
}

void enter_user_member(Part& part, Dwarf_Die holder, Extent holder_extent, const Inside& member) {
  const std::string_view name = written_name(member.name);
  part.path += fmt::format(".{}", name);
  // An anonymous structure lends its members to the one around it.
  if (std::string owner = name_of_structure(holder, member.declarer); !owner.empty()) {
    part.owner = std::move(owner);
    part.owner_extent = holder_extent;
    part.member = name;
  } else {
    part.member += fmt::format(".{}", name);
  }
}

}  // namespace

std::string Type::name() const {
  const DebugInfo::Session session = info_->session();
  return dies::spelling_of(die_);
}

std::optional<u64> Type::size() const {
  const DebugInfo::Session session = info_->session();
  return dies::size_of(die_);
}

std::optional<Part> Type::part_at(u64 offset, bool any_element) const {
  const DebugInfo::Session session = info_->session();
  const auto [known, is_new] = known_parts_->try_emplace({offset, any_element});
  if (is_new) known->second = find_part(offset, any_element);
  return known->second;
}

std::optional<Part> Type::find_part(u64 offset, bool any_element) const {
  Dwarf_Die type = die_;
  Extent extent{0, dies::size_of(type).value_or(0)};
  Part part{.type = dies::spelling_of(type), .extent = extent};
  for (int depth = 0; depth < dies::deepest_nesting; ++depth) {
    const std::optional<Inside> inside = step_into(type, offset - extent.offset);
    if (!inside) break;
    const Dwarf_Die holder = std::exchange(type, inside->type);
    const Extent holder_extent =
        std::exchange(extent, {extent.offset + inside->extent.offset, inside->extent.size});
    if (!inside->indexes.empty()) {
      for (const u64 index : inside->indexes) {
        const std::string subscript = any_element ? "[i]" : fmt::format("[{}]", index);
        part.path += subscript;
        part.member += subscript;
      }
    } else if (dies::is_library_type(inside->declarer)) {
      if (part.library_member.empty() && extent.size < holder_extent.size) {
        const std::string_view owner = dies::own_name(inside->declarer);
        part.library_member = fmt::format("{}::{}", owner.substr(0, owner.find('<')), inside->name);
      }
      continue;
    } else if (inside->name.empty()) {
      continue;
    } else {
      enter_user_member(part, holder, holder_extent, *inside);
    }
    part.type = dies::spelling_of(type);
    part.extent = extent;
  }
  const bool in_padding = step_into(type, 0) && !dies::is_library_type(type);
  if (in_padding || offset - part.extent.offset >= part.extent.size) return std::nullopt;
  return part;
}

std::optional<Pointee> Type::pointee_at(u64 offset) const {
  const DebugInfo::Session session = info_->session();
  Dwarf_Die type = die_;
  for (int depth = 0; depth < dies::deepest_nesting; ++depth) {
    const std::optional<Inside> inside = step_into(type, offset);
    if (!inside) break;
    type = inside->type;
    offset -= inside->extent.offset;
  }
  type = dies::bare(type);
  const int tag = dies::tag_of(type);
  const bool reference = tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
  if (offset != 0 || (!reference && tag != DW_TAG_pointer_type)) return std::nullopt;
  const std::optional<Dwarf_Die> target = dies::type_of(type);
  if (!target) return std::nullopt;
  return Pointee{Type(*info_, *target), reference || dies::own_name(type).starts_with('&')};
}

}  // namespace hotline::binary
