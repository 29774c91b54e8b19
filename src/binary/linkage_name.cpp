#include "binary/linkage_name.h"

#include <algorithm>
#include <array>

namespace hotline::binary {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view openmp_region = "._omp_fn.";
constexpr std::string_view cold_part = ".cold";

// Where the suffix of an unmangled name starts, or its size.
size_t start_of_plain_suffix(std::string_view name) {
  constexpr auto numbered = std::to_array<std::string_view>(
      {".constprop.", ".isra.", ".part.", ".cold.", ".lto_priv.", ".localalias.", ".llvm.",
       ".__uniq.", ".specialized.", openmp_region});
  for (const std::string_view suffix : numbered) {
    // A number follows. Without one it is a name of Go's, such as "mime.part.Read".
    const size_t start = name.find(suffix, 1);
    if (start != name.npos && name.find_first_of(digits, start) == start + suffix.size()) {
      name = name.substr(0, start);
    }
  }
  for (const std::string_view ending : {cold_part, std::string_view(".localalias")}) {
    if (name.size() > ending.size() && name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return name.size();
}

}  // namespace

bool is_mangled(std::string_view linkage_name) {
  return linkage_name.starts_with("_Z") || linkage_name.starts_with("_R");
}

std::string_view without_clone_suffix(std::string_view linkage_name) {
  if (!is_mangled(linkage_name)) return linkage_name.substr(0, start_of_plain_suffix(linkage_name));
  // Only Rust's older scheme has dots of its own, and those come before its hash.
  const std::string_view hash = rust_hash(linkage_name);
  return linkage_name.substr(
      0, linkage_name.find('.', hash.empty() ? 0 : hash.data() - linkage_name.data()));
}

std::string_view clone_suffix(std::string_view linkage_name) {
  return linkage_name.substr(without_clone_suffix(linkage_name).size());
}

std::string part_suffix(std::string_view linkage_name) {
  const std::string_view suffix = clone_suffix(linkage_name);
  std::string part;
  if (const size_t start = suffix.find(openmp_region); start != suffix.npos) {
    part = suffix.substr(start,
                         suffix.find_first_not_of(digits, start + openmp_region.size()) - start);
  }
  if (suffix.find(cold_part) != suffix.npos) part += cold_part;
  return part;
}

std::string_view rust_hash(std::string_view linkage_name) {
  constexpr size_t hash_size = 17;
  const size_t start =
      linkage_name.starts_with("_ZN") ? linkage_name.rfind("17h") : std::string_view::npos;
  if (start == linkage_name.npos) return {};
  const std::string_view rest = linkage_name.substr(start + 2);
  const bool is_hash =
      rest.find_first_not_of("0123456789abcdef", 1) == hash_size && rest[hash_size] == 'E';
  return is_hash ? rest.substr(0, hash_size) : "";
}

bool is_unique_name(std::string_view linkage_name) {
  return linkage_name.starts_with("_Z") && !linkage_name.starts_with("_ZL") &&
         linkage_name.find("_GLOBAL__N") == linkage_name.npos && rust_hash(linkage_name).empty();
}

}  // namespace hotline::binary
