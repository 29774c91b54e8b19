#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/types/type.h"

namespace hotline::binary {

// A structure or array inside an object, and where it starts.
struct Enclosure {
  const Type* type = nullptr;
  u64 start = 0;
};

// The member or element that holds some byte of an object, in the user's own terms: library types
// such as std::atomic and std::mutex are not taken apart, but user types inside them are found.
// Nor are unions, whose active member is not known.
struct Part {
  std::string path;    // From the object: ".slots[2].counts[1]". Empty for the object itself.
  std::string owner;   // The innermost named structure of the user's: "Slot". There may be none.
  std::string member;  // From the owner: "counts[1]".
  std::string type;
  Extent extent;
  // Where there is no path, the library's own name for the byte: "ArcInner::strong".
  std::string library_member;

  // All three are outermost first. The last of the first is the owner, or derived from it.
  std::vector<Enclosure> structures;
  std::vector<Enclosure> arrays;
  std::vector<const Type*> wrappers;  // The library's structures around the leaf.

  // What it all comes down to. Null for a bit field.
  const Type* leaf = nullptr;
  Extent leaf_extent;
  std::string_view leaf_name;
};

// Nothing for padding, and past the end. With `any_index`, indexes are written as [i].
std::optional<Part> part_at(const Type& object, u64 offset, bool any_index = false);

struct Pointee {
  const Type* type = nullptr;
  bool by_reference = false;
  bool is_array = false;  // It is known to be the first of many, as in a vector.
};

// Nothing unless the part is a pointer or reference whose type can be believed.
std::optional<Pointee> pointee_of(const Part& part);

// The start of each leaf, in the first element of each array. Nothing if there are too many.
std::optional<std::vector<u64>> leaves_of(const Type& object);

}  // namespace hotline::binary
