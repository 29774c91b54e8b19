#include "analysis/c2c/idiom.h"

#include <fmt/format.h>

#include "binary/linkage_name.h"

namespace hotline::analysis::c2c {
namespace {

enum class Language { c, cxx, rust, go };

// A header may be either C's or C++'s, and without debug information only the symbol tells.
Language language_at(const Site& site) {
  for (const auto& [ending, language] :
       {std::pair(".go", Language::go), {".rs", Language::rust}, {".c", Language::c}}) {
    if (site.file.ends_with(ending)) return language;
  }
  if (!site.file.empty() && !site.file.ends_with(".h")) return Language::cxx;
  const std::string_view symbol = site.holder.symbol != nullptr ? site.holder.linkage_name() : "";
  if (symbol.starts_with("_R") || !binary::rust_hash(symbol).empty()) return Language::rust;
  return symbol.starts_with("_Z") ? Language::cxx : Language::c;
}

}  // namespace

Idiom idiom_at(const Site& site, u32 line_size) {
  const auto on_each = [](const std::string& text) { return text + " on each"; };
  switch (language_at(site)) {
    case Language::go: {
      const std::string padding = fmt::format("a field `_ [{}]byte`", line_size);
      return {padding + " at its end", padding + " between them",
              "one struct for them all, and " + padding + " between them", "", "pad"};
    }
    case Language::rust: {
      const std::string attribute = fmt::format("#[repr(align({}))]", line_size);
      const std::string wrapper = fmt::format("a {} wrapper around each", attribute);
      return {attribute, wrapper, wrapper};
    }
    case Language::c: {
      const std::string specifier = on_each(fmt::format("_Alignas({})", line_size));
      return {fmt::format("__attribute__((aligned({})))", line_size), specifier, specifier,
              fmt::format("aligned_alloc({}, ...)", line_size)};
    }
    default: {
      const std::string specifier = fmt::format("alignas({})", line_size);
      return {specifier, on_each(specifier), on_each(specifier), "that alignment"};
    }
  }
}

}  // namespace hotline::analysis::c2c
