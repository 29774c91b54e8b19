#include "binary/display_names.h"

#include <csetjmp>

#include <fmt/format.h>

// Or else libiberty declares a basename() that clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "binary/demangling_cost.h"

namespace hotline::binary {
namespace {

// libiberty keeps some 80 bytes on the stack for each byte of a mangled name, and recurses on it.
constexpr size_t longest_mangled_name = 8192;
// Back references let a short name stand for an exponentially long one.
constexpr size_t longest_demangled_name = 65536;

struct DemanglerOutput {
  std::string text;
  std::jmp_buf too_long;
};

// A demangler cannot be asked to stop, and is C code that exceptions may not cross.
void collect_demangled(const char* piece, size_t size, void* opaque) {
  auto& output = *static_cast<DemanglerOutput*>(opaque);
  if (output.text.size() + size > longest_demangled_name) std::longjmp(output.too_long, 1);
  output.text.append(piece, size);
}

bool run_demanglers(const char* mangled, DemanglerOutput& output) {
  if (setjmp(output.too_long) != 0) return false;
  // Rust's older scheme is also valid C++, where its hash would show as a last component.
  if (rust_demangle_callback(mangled, DMGL_NO_OPTS, collect_demangled, &output) != 0) return true;
  output.text.clear();
  return cplus_demangle_v3_callback(mangled, DMGL_NO_RECURSE_LIMIT, collect_demangled, &output) !=
         0;
}

bool is_costly_to_demangle(const std::string& mangled) {
  if (!mangled.starts_with("_R")) return is_costly_cpp_name(mangled);
  const std::string probe = with_large_binders_broken(mangled);
  DemanglerOutput unused;
  return probe != mangled && !run_demanglers(probe.c_str(), unused);
}

bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R");
}

}  // namespace

std::string demangle(std::string_view linkage_name) {
  const std::string mangled(linkage_name.substr(0, linkage_name.find('@')));
  DemanglerOutput output;
  if (!looks_mangled(mangled) || mangled.size() > longest_mangled_name ||
      is_costly_to_demangle(mangled) || !run_demanglers(mangled.c_str(), output)) {
    return std::string(linkage_name);
  }
  return output.text.append(linkage_name.substr(mangled.size()));
}

std::string_view DisplayNames::of(std::string_view linkage_name) const {
  if (!demangle_ || !looks_mangled(linkage_name)) return linkage_name;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = demangled_.try_emplace(linkage_name.data());
  if (is_new) entry->second = demangle(linkage_name);
  return entry->second;
}

std::string_view DisplayNames::of_unnamed(ElfAddress start) const {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = unnamed_.try_emplace(start);
  if (is_new) entry->second = fmt::format("{:#018x}", start.value);
  return entry->second;
}

}  // namespace hotline::binary
