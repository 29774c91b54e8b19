#include "binary/types/parts.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "binary/types/dies.h"

namespace hotline::binary {
namespace {

constexpr u64 unbounded_size = u64{1} << 48;

std::optional<Member> member_at(const Type& structure, u64 offset, bool may_overrun) {
  std::optional<Member> best;
  for (const Member& member : structure.members()) {
    // Empty members share their byte with a real one.
    if (member.extent.contains(offset) && (!best || member.extent.size > best->extent.size)) {
      best = member;
    }
  }
  if (!best && may_overrun && structure.is_flexible()) {
    best = structure.members().back();
    best->extent.size = unbounded_size;
  }
  return best && best->extent.contains(offset) ? best : std::nullopt;
}

// "low|high" for the bit fields of one byte, or the members of an anonymous union.
std::string names_at(const Type& holder, u64 offset, int depth = 0) {
  std::vector<std::string> names;
  for (const Member& member : holder.members()) {
    const bool is_empty =
        member.type->kind() == Type::Kind::structure && member.type->members().empty();
    if (!member.extent.contains(offset) || is_empty) continue;
    constexpr int deepest_anonymous = 3;
    std::string name(member.name);
    if (name.empty() && depth < deepest_anonymous) {
      name = names_at(*member.type, offset - member.extent.offset, depth + 1);
    }
    if (!name.empty()) names.push_back(std::move(name));
  }
  return fmt::format("{}", fmt::join(names, "|"));
}

// Walks from an object down to one of its bytes.
class PartFinder {
 public:
  PartFinder(const Type& object, u64 offset, bool any_index)
      : offset_(offset),
        any_index_(any_index),
        part_{.type = object.name(),
              .extent = {0, object.size()},
              .leaf = &object,
              .leaf_extent = {0, object.size()}} {}

  std::optional<Part> find() {
    for (int depth = 0; depth < dies::deepest_nesting && part_.leaf != nullptr; ++depth) {
      const Type& holder = *part_.leaf;
      if (depth == 0 && !part_.extent.contains(offset_) && !holder.is_flexible()) return {};
      if (holder.kind() == Type::Kind::array && holder.inner()->size() != 0) {
        enter_element(holder);
        continue;
      }
      if (holder.kind() != Type::Kind::structure) break;
      const std::optional<Member> member = member_at(holder, within(), depth == 0);
      if (!member && !holder.members().empty() && !holder.is_library()) return {};
      if (!member) break;
      enter_member(holder, *member);
    }
    return part_.extent.contains(offset_) ? std::optional(std::move(part_)) : std::nullopt;
  }

 private:
  u64 within() const { return offset_ - part_.leaf_extent.offset; }

  void descend(const Type& type, Extent extent, bool is_shown) {
    part_.leaf = &type;
    part_.leaf_extent = {part_.leaf_extent.offset + extent.offset, extent.size};
    if (!is_shown) return;
    part_.type = type.name();
    part_.extent = part_.leaf_extent;
    part_.wrappers.clear();
  }

  void enter_element(const Type& array) {
    const Type& element = *array.inner();
    const u64 index = within() / element.size();
    const std::string subscript = any_index_ ? "[i]" : fmt::format("[{}]", index);
    part_.path += subscript;
    part_.member += subscript;
    part_.arrays.push_back({&array, part_.leaf_extent.offset});
    descend(element, {index * element.size(), element.size()}, true);
  }

  void enter_member(const Type& holder, const Member& member) {
    const Enclosure enclosure{&holder, part_.leaf_extent.offset};
    std::string name(member.name);
    if (member.is_bit_field) name = names_at(holder, within());
    if (name.empty() && member.type->kind() == Type::Kind::overlay) {
      name = names_at(*member.type, within() - member.extent.offset);
    }
    const bool is_library = member.declarer->is_library();
    if (is_library) {
      part_.wrappers.push_back(&holder);
      if (part_.library_member.empty() && member.extent.size < part_.leaf_extent.size) {
        const std::string_view owner = member.declarer->structure_name();
        part_.library_member = fmt::format("{}::{}", owner.substr(0, owner.find('<')), name);
      }
    } else if (!member.declarer->structure_name().empty()) {
      part_.owner = member.declarer->structure_name();
      part_.structures.push_back(enclosure);
      part_.member.clear();
    }
    // An anonymous structure lends its members to the one around it.
    if (!is_library && !name.empty()) {
      part_.path += "." + name;
      part_.member += part_.member.empty() && !part_.owner.empty() ? name : "." + name;
    }
    descend(*member.type, member.extent, !is_library && !name.empty());
    part_.leaf_name = member.name;
    if (member.is_bit_field) part_.leaf = nullptr;
  }

  u64 offset_;
  bool any_index_;
  Part part_;
};

bool add_leaves(const Type& type, u64 start, std::vector<u64>& leaves, int& budget) {
  if (--budget < 0) return false;
  if (type.kind() == Type::Kind::array) return add_leaves(*type.inner(), start, leaves, budget);
  if (type.kind() != Type::Kind::structure) {
    leaves.push_back(start);
    return true;
  }
  return std::ranges::all_of(type.members(), [&](const Member& member) {
    return add_leaves(*member.type, start + member.extent.offset, leaves, budget);
  });
}

}  // namespace

std::optional<Part> part_at(const Type& object, u64 offset, bool any_index) {
  return PartFinder(object, offset, any_index).find();
}

std::optional<Pointee> pointee_of(const Part& part) {
  const Type::Kind kind = part.leaf != nullptr ? part.leaf->kind() : Type::Kind::other;
  if (kind != Type::Kind::pointer && kind != Type::Kind::reference) return std::nullopt;
  const Type* target = part.leaf->inner();
  if (target == nullptr) return std::nullopt;
  if (part.wrappers.empty()) return Pointee{target, kind == Type::Kind::reference};

  // Rust's containers keep a pointer to bytes, whatever they hold.
  for (const Type* wrapper : part.wrappers) {
    const std::string& name = wrapper->structure_name();
    if ((name.starts_with("Vec<") || name.starts_with("RawVec<")) && wrapper->inner() != nullptr) {
      return Pointee{.type = wrapper->inner(), .is_array = true};
    }
  }
  const Type* held = part.wrappers.front()->inner();
  if (target->size() == 1 && held != nullptr && held->size() != 1) return std::nullopt;
  // Those of libstdc++'s and libc++'s vectors, and of Rust's and Go's slices.
  constexpr std::array starts{"_M_start", "begin_", "data_ptr", "array"};
  return Pointee{target, kind == Type::Kind::reference,
                 std::ranges::count(starts, part.leaf_name) != 0};
}

std::optional<std::vector<u64>> leaves_of(const Type& object) {
  int budget = 2048;
  std::vector<u64> leaves;
  return add_leaves(object, 0, leaves, budget) ? std::optional(leaves) : std::nullopt;
}

}  // namespace hotline::binary
