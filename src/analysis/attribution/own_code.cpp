#include "analysis/attribution/own_code.h"

#include <algorithm>
#include <initializer_list>

#include "binary/types/library_code.h"

namespace hotline::analysis {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [text](auto start) { return text.starts_with(start); });
}

}  // namespace

bool is_library_source(std::string_view path) {
  const std::initializer_list<std::string_view> folders{
      "/lib/gcc",        "/.cargo/registry/", "/lib/rustlib/", "/library/core/",
      "/library/alloc/", "/library/std/",     "/rust/deps/",   "/pkg/mod/"};
  return binary::is_toolchain_source(path) ||
         starts_with_any(path, {"/usr/lib/", "/usr/lib64/", "/usr/local/include/",
                                "/usr/local/lib/", "/usr/local/go/", "/usr/share/go-",
                                "/usr/src/rustc-", "/cargo/registry/", "/usr/bin/../"}) ||
         std::ranges::any_of(folders, [&](auto folder) { return path.find(folder) != path.npos; });
}

bool may_hold_own_code(const binary::Module& module) {
  if (module.kind() != binary::ModuleKind::file) return module.kind() == binary::ModuleKind::jit;
  return !module.is_library() ||
         (!binary::is_runtime_library(module) &&
          !starts_with_any(module.path(), {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"}));
}

bool is_own_function(std::string_view name, std::string_view file) {
  // Go's runtime may be anywhere, and with -trimpath is nowhere.
  if (starts_with_any(name, {"runtime.", "runtime/", "internal/"}) && !file.ends_with(".c")) {
    return false;
  }
  if (!file.empty()) return !is_library_source(file);
  return name != "_start" && !name.ends_with("@plt") &&
         !starts_with_any(name, {"__libc_", "__rust", "_IO_", "_dl_", "std::", "core::", "alloc::",
                                 "<std::", "<core::", "<alloc::", "__gnu_cxx::"});
}

}  // namespace hotline::analysis
