#include "binary/demangling_cost.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

// Or else libiberty declares a basename() that clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/flat_map.h"
#include "base/integers.h"

namespace hotline::binary {
namespace {

// The size that a parsed C++ name has with its back references spelled out, and what libiberty
// would put on the stack to print it.
class NameCost {
 public:
  explicit NameCost(const demangle_component* root) : parts_(size_of(root, 0)) {}

  bool is_bearable() const {
    constexpr u64 most_template_copies = 1 << 15;
    return parts_ <= most_parts && templates_ * saved_scopes_ <= most_template_copies;
  }

 private:
  static constexpr u64 most_parts = 1 << 17;
  static constexpr u32 deepest_nesting = 1024;  // libiberty prints none that is deeper.

  u64 size_of(const demangle_component* part, u32 depth) {
    if (part == nullptr) return 0;
    if (depth > deepest_nesting) return most_parts + 1;
    if (const auto known = sizes_.find(part); known != sizes_.end()) return known->second;
    const auto [left, right] = children_of(*part);
    const bool is_reference = part->type == DEMANGLE_COMPONENT_REFERENCE ||
                              part->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE;
    templates_ += part->type == DEMANGLE_COMPONENT_TEMPLATE ? 1 : 0;
    saved_scopes_ += is_reference && left->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM ? 1 : 0;
    const u64 size = 1 + size_of(left, depth + 1) + size_of(right, depth + 1);
    return sizes_[part] = std::min(size, most_parts + 1);
  }

  static std::array<const demangle_component*, 2> children_of(const demangle_component& part) {
    switch (part.type) {
      case DEMANGLE_COMPONENT_NAME:
      case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
      case DEMANGLE_COMPONENT_FUNCTION_PARAM:
      case DEMANGLE_COMPONENT_SUB_STD:
      case DEMANGLE_COMPONENT_BUILTIN_TYPE:
      case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
      case DEMANGLE_COMPONENT_FIXED_TYPE:
      case DEMANGLE_COMPONENT_OPERATOR:
      case DEMANGLE_COMPONENT_CHARACTER:
      case DEMANGLE_COMPONENT_NUMBER:
      case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return {};
      case DEMANGLE_COMPONENT_CTOR:
        return {part.u.s_ctor.name};
      case DEMANGLE_COMPONENT_DTOR:
        return {part.u.s_dtor.name};
      case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        return {part.u.s_extended_operator.name};
      case DEMANGLE_COMPONENT_LAMBDA:
      case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return {part.u.s_unary_num.sub};
      default:
        return {part.u.s_binary.left, part.u.s_binary.right};
    }
  }

  FlatMap<const demangle_component*, u64> sizes_;
  u64 templates_ = 0;
  u64 saved_scopes_ = 0;
  u64 parts_;
};

}  // namespace

// The search for a parameter pack follows every back reference.
bool is_costly_cpp_name(const std::string& mangled, int options) {
  constexpr size_t always_cheap = 64;
  constexpr size_t cheap_without_packs = 512;
  const bool has_packs = std::ranges::any_of(
      std::array{"Dp", "sp", "sZ", "sP"},
      [&](const char* code) { return mangled.find(code) != std::string::npos; });
  if (mangled.size() <= (has_packs ? always_cheap : cheap_without_packs)) return false;
  void* memory = nullptr;
  const demangle_component* root =
      cplus_demangle_v3_components(mangled.c_str(), options | DMGL_NO_RECURSE_LIMIT, &memory);
  const std::unique_ptr<void, decltype(&std::free)> owner(memory, std::free);
  return !NameCost(root).is_bearable();
}

// Their number is in base 62, between a G and an underscore, after the F of a function's type or
// the D of a trait object. No type or path starts with J.
std::string with_large_binders_broken(std::string mangled) {
  constexpr size_t most_digits = 2;
  for (size_t at = 1; (at = mangled.find('G', at)) != std::string::npos; ++at) {
    if (mangled[at - 1] != 'F' && mangled[at - 1] != 'D') continue;
    const size_t underscore = mangled.find('_', at);
    if (underscore != std::string::npos && underscore - at - 1 > most_digits) mangled[at] = 'J';
  }
  return mangled;
}

}  // namespace hotline::binary
