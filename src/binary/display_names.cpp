#include "binary/display_names.h"

#include <csetjmp>

#include <fmt/format.h>

// Or else libiberty declares a basename() that clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "binary/demangling_cost.h"
#include "binary/linkage_name.h"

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

bool run_demanglers(const char* mangled, DemanglerOutput& output, int cpp_options = DMGL_NO_OPTS) {
  if (setjmp(output.too_long) != 0) return false;
  // Rust's older scheme is also valid C++, where its hash would show as a last component.
  if (rust_demangle_callback(mangled, DMGL_NO_OPTS, collect_demangled, &output) != 0) return true;
  output.text.clear();
  return cplus_demangle_v3_callback(mangled, cpp_options | DMGL_NO_RECURSE_LIMIT, collect_demangled,
                                    &output) != 0;
}

bool is_costly_to_demangle(const std::string& mangled, int cpp_options) {
  if (!mangled.starts_with("_R")) return is_costly_cpp_name(mangled, cpp_options);
  const std::string probe = with_large_binders_broken(mangled);
  DemanglerOutput unused;
  return probe != mangled && !run_demanglers(probe.c_str(), unused);
}

std::string demangle_with(std::string_view linkage_name, int cpp_options) {
  const std::string mangled(linkage_name.substr(0, linkage_name.find('@')));
  DemanglerOutput output;
  if (!is_mangled(mangled) || mangled.size() > longest_mangled_name ||
      is_costly_to_demangle(mangled, cpp_options) ||
      !run_demanglers(mangled.c_str(), output, cpp_options)) {
    return std::string(linkage_name);
  }
  return output.text.append(linkage_name.substr(mangled.size()));
}

}  // namespace

std::string demangle(std::string_view linkage_name) {
  return demangle_with(linkage_name, DMGL_NO_OPTS);
}

std::string parameters_of(std::string_view linkage_name) {
  const std::string_view function =
      without_clone_suffix(linkage_name.substr(0, linkage_name.find('@')));
  const std::string name = demangle(function);
  const std::string whole = demangle_with(function, DMGL_PARAMS | DMGL_RET_DROP);
  return whole.starts_with(name + "(") ? whole.substr(name.size()) : "";
}

std::string_view DisplayNames::of_shared(std::span<const Symbol> functions) const {
  const size_t unlisted = functions.size() - 2;
  return keep(fmt::format("{} [shared with {}{}]", of(functions[0].linkage_name),
                          of(functions[1].linkage_name),
                          unlisted > 0 ? fmt::format(" and {} more", unlisted) : ""));
}

std::string_view DisplayNames::keep(std::string text) const {
  const std::lock_guard lock(mutex_);
  return *kept_.insert(std::move(text)).first;
}

std::string_view DisplayNames::of(std::string_view linkage_name) const {
  if (!demangle_ || !is_mangled(linkage_name)) return linkage_name;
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
