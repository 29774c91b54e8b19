#pragma once

// From what the code says of an address to the member that it is in. An index may step over whole
// objects, or through an array inside one, and only strides and sampled values can tell which.

#include <optional>
#include <string>

#include "binary/types/parts.h"
#include "isa/x86/combination.h"
#include "isa/x86/step.h"
#include "sharing/access.h"

namespace hotline::analysis::c2c {

// An address, as the code reaches it from a typed object.
struct TypedAddress {
  // In `sampled`, the symbol for the accessed address. Those below it are registers.
  static constexpr u64 accessed = isa::x86::register_count;

  const binary::Type* type = nullptr;
  isa::x86::Combination offset;   // Its factors are strides.
  isa::x86::Combination sampled;  // The same, with what a sample holds in place of some unknowns.
  std::string name;               // Of the object, or of the pointer to it. It may have none.
  bool is_pointer = false;        // The name is a pointer's.
  bool is_array = false;          // The pointer is known to point at the first of many.
};

// An address that is known to be in one part of an object.
struct Placement {
  const binary::Type* type = nullptr;
  i64 offset = 0;
  std::string name;
  bool is_pointer = false;
  bool is_element = false;  // The object is one of an array that the pointer points into.
  bool is_indexed = false;  // The code varies an index, so indexes are written as [i].
  bool is_exact = true;     // Otherwise the offset is right but for whole elements of its arrays.
  bool is_global = false;

  // Nothing if that is padding, or outside the object.
  std::optional<binary::Part> part(i64 distance = 0) const;
};

// Nothing if several members could be meant, or the one that is meant does not suit the access.
// `witness` may be null.
std::optional<Placement> place(const TypedAddress& address, const isa::x86::MemoryOperand& access,
                               const sharing::Witness* witness);

}  // namespace hotline::analysis::c2c
