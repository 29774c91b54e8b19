#include "binary/types/library_code.h"

#include <algorithm>
#include <array>

namespace hotline::binary {

bool is_toolchain_source(std::string_view path) {
  using namespace std::string_view_literals;
  constexpr std::array folders{"/usr/include/"sv,   "/include/c++/"sv, "/lib/gcc/"sv,
                               "/lib/clang/"sv,     "/rustc/"sv,       "/rustlib/src/"sv,
                               "/usr/src/rustc-"sv, "/asm/atomic"sv,   "/linux/atomic/"sv};
  // Go's own packages may be anywhere, and with -trimpath have no folder before them.
  constexpr std::array go_packages{"sync/"sv, "runtime/"sv, "internal/sync/"sv};
  const auto is_in_go_package = [path](std::string_view package) {
    const size_t place = path.find(package);
    return place == 0 || (place != path.npos && path.substr(0, place).ends_with("/src/") &&
                          path.substr(0, place).find("/go") != path.npos);
  };
  return (path.ends_with(".go") && std::ranges::any_of(go_packages, is_in_go_package)) ||
         std::ranges::any_of(
             folders, [path](std::string_view folder) { return path.find(folder) != path.npos; });
}

bool is_runtime_library(const Module& module) {
  using namespace std::string_view_literals;
  constexpr std::array names{"libc."sv,      "libc-"sv,     "libpthread"sv, "libstdc++"sv,
                             "libc++"sv,     "libatomic"sv, "libgomp."sv,   "libomp"sv,
                             "ld-linux"sv,   "ld-musl"sv,   "libm."sv,      "libgcc_s"sv,
                             "libgfortran"sv};
  return std::ranges::any_of(
      names, [&](std::string_view start) { return module.name().starts_with(start); });
}

}  // namespace hotline::binary
