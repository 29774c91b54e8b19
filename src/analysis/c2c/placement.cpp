#include "analysis/c2c/placement.h"

#include <algorithm>
#include <numeric>

namespace hotline::analysis::c2c {
namespace {

using binary::Enclosure;
using binary::Part;

u64 remainder_of(i64 value, u64 modulus) {
  const auto divisor = static_cast<i64>(modulus);
  return static_cast<u64>((value % divisor + divisor) % divisor);
}

bool suits(const Part& part, u64 offset, const isa::x86::MemoryOperand& access) {
  using Kind = binary::Type::Kind;
  constexpr u64 vector_size = 16;
  const Kind kind = part.leaf != nullptr ? part.leaf->kind() : Kind::other;
  if (kind == Kind::other || kind == Kind::overlay || kind == Kind::structure) return true;
  const u64 size = part.leaf_extent.size;
  // A member that is an array of bytes may store anything.
  if (size == 1 && !part.owner.empty() && !part.arrays.empty()) return true;
  if (access.is_floating && kind != Kind::floating) return false;
  const u64 within = offset - part.leaf_extent.offset;
  if (within + access.size <= size) return true;
  // Compilers merge the accesses to neighbours. But a pointer to bytes may point at anything.
  return within == 0 && (size > 1 || !part.owner.empty() || access.size >= vector_size);
}

class Placer {
 public:
  Placer(const TypedAddress& address, const isa::x86::MemoryOperand& access)
      : address_(address), type_(*address.type), access_(access) {
    const bool may_be_many = address.is_pointer && type_.size() != 0 && !type_.is_flexible();
    for (const auto& [symbol, factor] : address.offset.factors) {
      const auto stride = static_cast<i64>(factor);
      const u64 length = stride < 0 ? -factor : factor;
      goes_backward_ = goes_backward_ || stride < 0;
      // In `p[i].counts[i]` one stride does both.
      const bool leaves_object = may_be_many && length >= type_.size();
      is_element_ = is_element_ || leaves_object;
      if (const u64 rest = leaves_object ? length % type_.size() : length; rest != 0) {
        inner_strides_.push_back(rest);
      }
    }
    is_element_ = is_element_ || (may_be_many && address.is_array);
  }

  bool steps_over_objects(u64 stride) const {
    return is_element_ && remainder_of(static_cast<i64>(stride), type_.size()) == 0;
  }

  std::optional<Placement> by_exact_offset(i64 offset) const {
    const bool is_inside = static_cast<u64>(offset) < type_.size();
    const std::optional<Part> part = part_for(wrapped(offset));
    if (!part || (!is_inside && !explains_strides(*part))) return std::nullopt;
    return placement(wrapped(offset), true);
  }

  std::optional<Placement> by_strides() const {
    const auto constant = static_cast<i64>(address_.offset.constant);
    if (inner_strides_.empty()) return by_exact_offset(constant);
    // A compiler folds `b[i - 1]` into a constant that lies in the array before b. So the constant
    // is believed only at the start of an array, and otherwise one array alone must fit.
    const u64 offset = wrapped(constant);
    if (const std::optional<Part> part = part_for(offset);
        part && !goes_backward_ && is_at_start(*part, offset)) {
      return placement(offset, false);
    }
    std::optional<Placement> found;
    for (const u64 leaf : binary::leaves_of(type_).value_or(std::vector<u64>())) {
      const std::optional<u64> candidate = offset_in_leaf(leaf, constant);
      if (!candidate) continue;
      if (found) return std::nullopt;
      found = placement(*candidate, false);
    }
    return found;
  }

 private:
  u64 wrapped(i64 offset) const {
    return is_element_ ? remainder_of(offset, type_.size()) : static_cast<u64>(offset);
  }

  std::optional<Part> part_for(u64 offset) const {
    std::optional<Part> part = binary::part_at(type_, offset);
    return part && suits(*part, offset, access_) ? part : std::nullopt;
  }

  // For each of the part's arrays, whether a stride steps through it. Nothing if some stride is no
  // sum of such steps. That of `table[i][i]` is one, and an unrolled loop's may pass the array's
  // end.
  std::optional<std::vector<bool>> arrays_stepped_through(const Part& part) const {
    std::vector<bool> stepped(part.arrays.size());
    for (u64 rest : inner_strides_) {
      for (size_t index = 0; index < stepped.size(); ++index) {
        const binary::Type& array = *part.arrays[index].type;
        if (rest < array.inner()->size()) continue;
        stepped[index] = true;
        rest %= array.inner()->size();
      }
      if (rest != 0) return std::nullopt;
    }
    return stepped;
  }

  bool explains_strides(const Part& part) const { return arrays_stepped_through(part).has_value(); }

  bool is_at_start(const Part& part, u64 offset) const {
    // A stride longer than the array is more likely to be that of the next one.
    if (part.arrays.empty() || std::ranges::max(inner_strides_) > part.arrays[0].type->size()) {
      return false;
    }
    const std::optional<std::vector<bool>> stepped = arrays_stepped_through(part);
    for (size_t index = 0; stepped && index < stepped->size(); ++index) {
      const auto& [array, start] = part.arrays[index];
      if ((*stepped)[index] && offset - start >= array->inner()->size()) return false;
    }
    return stepped.has_value();
  }

  // Where in the leaf the access is, if some indexes could bring it there.
  std::optional<u64> offset_in_leaf(u64 leaf, i64 constant) const {
    const std::optional<Part> part = binary::part_at(type_, leaf);
    if (!part || !explains_strides(*part)) return std::nullopt;
    u64 modulus = is_element_ ? type_.size() : 0;
    for (const Enclosure& array : part->arrays) {
      modulus = std::gcd(modulus, array.type->inner()->size());
    }
    const u64 offset = leaf + remainder_of(static_cast<i64>(constant - leaf), modulus);
    const bool is_possible = part->leaf_extent.contains(offset) && suits(*part, offset, access_);
    return is_possible ? std::optional(offset) : std::nullopt;
  }

  Placement placement(u64 offset, bool is_exact) const {
    return {.type = &type_,
            .offset = static_cast<i64>(offset),
            .name = address_.name,
            .is_pointer = address_.is_pointer,
            .is_element = is_element_,
            .is_indexed = !inner_strides_.empty(),
            .is_exact = is_exact};
  }

  const TypedAddress& address_;
  const binary::Type& type_;
  const isa::x86::MemoryOperand& access_;
  std::vector<u64> inner_strides_;  // Those that do not step over whole objects.
  bool is_element_ = false;
  bool goes_backward_ = false;
};

}  // namespace

std::optional<Part> Placement::part(i64 distance) const {
  return binary::part_at(*type, static_cast<u64>(offset + distance), is_indexed);
}

std::optional<Placement> place(const TypedAddress& address, const isa::x86::MemoryOperand& access,
                               const sharing::Witness* witness) {
  const Placer placer(address, access);
  if (witness == nullptr) return placer.by_strides();
  u64 offset = address.sampled.constant;
  for (const auto& [symbol, factor] : address.sampled.factors) {
    if (symbol > TypedAddress::accessed && !placer.steps_over_objects(factor))
      return placer.by_strides();
    if (symbol == TypedAddress::accessed) offset += factor * witness->address.value;
    if (symbol < TypedAddress::accessed) offset += factor * witness->registers[symbol];
  }
  return placer.by_exact_offset(static_cast<i64>(offset));
}

}  // namespace hotline::analysis::c2c
