#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "binary/debug_info.h"

namespace hotline::binary {

struct Extent {
  u64 offset = 0;
  u64 size = 0;
};

// The member or element that holds some byte of an object, in the user's own terms: library types
// such as std::atomic and std::mutex are not taken apart, but user types inside them are found.
struct Part {
  std::string path;    // From the object: ".slots[2].counts[1]". Empty for the object itself.
  std::string owner;   // The innermost named structure of the user's: "Slot". There may be none.
  std::string member;  // From the owner: "counts[1]".
  std::string type;
  Extent extent;
  Extent owner_extent;
  // Where there is no path, the library's own name for the byte: "ArcInner::strong".
  std::string library_member;
};

struct Pointee;

// A type in a module's debug information. It lives as long as the module; any thread may call.
class Type {
 public:
  Type(const DebugInfo& info, Dwarf_Die die) : info_(&info), die_(die) {}

  std::string name() const;
  std::optional<u64> size() const;

  // Nothing for padding, and past the end. With `any_element`, the offset is only known to be right
  // but for whole array elements, and indexes are written as [i].
  std::optional<Part> part_at(u64 offset, bool any_element = false) const;

  // What the pointer or reference that starts at that byte of such an object points to.
  std::optional<Pointee> pointee_at(u64 offset) const;

 private:
  using Parts = std::map<std::pair<u64, bool>, std::optional<Part>>;

  std::optional<Part> find_part(u64 offset, bool any_element) const;

  const DebugInfo* info_;
  Dwarf_Die die_;
  // libdw is slow to walk a large structure. Shared by copies, and guarded by the session.
  std::shared_ptr<Parts> known_parts_ = std::make_shared<Parts>();
};

struct Pointee {
  Type type;
  bool by_reference = false;
};

}  // namespace hotline::binary
