#include "analysis/names/qualifiers.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/names/distinct_files.h"
#include "analysis/names/parameter_lists.h"
#include "base/file.h"
#include "binary/display_names.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {
namespace {

constexpr size_t hash_characters_shown = 8;

std::optional<std::string> unless_empty(std::string text) {
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

// The length of the remark that starts `text`, if that is some end of the function's file's path.
size_t length_of_file_remark(const ShownFunction& function, std::string_view text) {
  const size_t end = text.find(']');
  if (!text.starts_with(" [") || end == text.npos) return 0;
  const std::string_view file = text.substr(2, end - 2);
  if (function.inlined == nullptr && file == function.module->unit_of(*function.symbol))
    return end + 1;
  const std::string path =
      fmt::format("/{}", normal_path(*function.module, definition_of(function).file));
  return path.ends_with(fmt::format("/{}", file)) ? end + 1 : 0;
}

bool are_its_qualifiers(const ShownFunction& function, std::string_view text) {
  Qualifiers qualifiers;
  for (size_t index = 0; index < qualifier_count && !text.empty(); ++index) {
    const auto qualifier = static_cast<Qualifier>(index);
    if (qualifier > Qualifier::suffix && !text.starts_with(" [")) return false;
    const std::string own = qualifiers.of(function, qualifier).value_or("");
    const std::string part = binary::part_suffix(function.linkage_name());
    if (qualifier == Qualifier::file) {
      text.remove_prefix(length_of_file_remark(function, text));
    } else if (qualifier == Qualifier::parameters) {
      text.remove_prefix(match_parameter_list(own, text));
    } else if (text.starts_with(own)) {
      text.remove_prefix(own.size());
    } else if (qualifier == Qualifier::suffix && text.starts_with(part)) {
      text.remove_prefix(part.size());
    }
  }
  return text.empty();
}

}  // namespace

std::string as_remark(std::string_view text) {
  if (text.empty()) return {};
  return text.starts_with('[') ? fmt::format(" {}", text) : fmt::format(" [{}]", text);
}

binary::SourceLine definition_of(const ShownFunction& function) {
  if (function.inlined != nullptr) return function.inlined->definition;
  if (binary::is_unique_name(function.linkage_name())) return {};
  const std::vector<binary::SourceFrame> levels =
      function.module->source_at(function.symbol->start);
  const bool is_known = !levels.empty() && levels.back().source != nullptr;
  return is_known ? levels.back().source->definition : binary::SourceLine();
}

u32 position_of(const ShownFunction& function, Qualifier line_or_column) {
  const binary::SourceLine definition = definition_of(function);
  return line_or_column == Qualifier::line ? definition.line : definition.column;
}

std::string position_remark(Qualifier line_or_column, u32 position) {
  return fmt::format(" [{} {}]", line_or_column == Qualifier::line ? "line" : "column", position);
}

std::optional<std::string> Qualifiers::of(const ShownFunction& function, Qualifier qualifier) {
  const std::string_view linkage_name = function.linkage_name();
  const std::string_view stem = binary::without_clone_suffix(linkage_name);
  switch (qualifier) {
    case Qualifier::parameters:
      return unless_empty(binary::parameters_of(linkage_name));
    case Qualifier::file:
      return unless_empty(as_remark(base_name(definition_of(function).file)));
    case Qualifier::line:
    case Qualifier::column: {
      const u32 position = position_of(function, qualifier);
      return unless_empty(position != 0 ? position_remark(qualifier, position) : "");
    }
    case Qualifier::object:
      return as_remark(function.module->name());
    case Qualifier::build: {
      const std::string id = function.module->fingerprint().hex().substr(0, hash_characters_shown);
      return unless_empty(id.empty() ? "" : as_remark("build " + id));
    }
    default:
      break;
  }

  // The rest tell apart the copies that a compiler made of one function.
  if (function.inlined != nullptr) return std::nullopt;
  if (qualifier == Qualifier::suffix) return std::string(binary::clone_suffix(linkage_name));
  if (qualifier == Qualifier::variant) return stem.ends_with("D0Ev") ? " [deleting]" : "";
  if (qualifier == Qualifier::linkage) {
    const std::string_view hash = binary::rust_hash(stem);
    return as_remark(hash.empty() ? stem : hash.substr(0, hash_characters_shown));
  }
  const auto is_lower = [&](const binary::Symbol* other) {
    return other->start < function.symbol->start;
  };
  return fmt::format(" [#{}]",
                     1 + std::ranges::count_if(namesakes_in(*function.module, function), is_lower));
}

std::vector<const binary::Symbol*> Qualifiers::namesakes_in(const binary::Module& module,
                                                            const ShownFunction& function) {
  const auto hash_of_stem = [](std::string_view name) {
    return std::hash<std::string_view>()(binary::without_clone_suffix(name));
  };
  std::vector<Indexed>& index = indexes_[&module];
  if (index.empty()) {
    for (const binary::Symbol* symbol : module.functions()) {
      index.push_back({hash_of_stem(symbol->linkage_name), symbol});
    }
    std::ranges::stable_sort(index, {}, &Indexed::hash);
  }
  const std::string_view name = function.linkage_name();
  const std::string part = binary::part_suffix(name);
  std::vector<const binary::Symbol*> namesakes;
  for (const auto& [hash, other] :
       std::ranges::equal_range(index, hash_of_stem(name), {}, &Indexed::hash)) {
    if (binary::without_clone_suffix(other->linkage_name) == binary::without_clone_suffix(name) &&
        binary::part_suffix(other->linkage_name) == part) {
      namesakes.push_back(other);
    }
  }
  return namesakes;
}

bool answers_to(const ShownFunction& function, std::string_view name) {
  if (function.identity() == nullptr) return false;
  const std::string_view plain = function.plain_name();
  if (name.starts_with(plain) && are_its_qualifiers(function, name.substr(plain.size())))
    return true;
  if (function.inlined != nullptr) return name == function.inlined->linkage_name;
  return std::ranges::any_of(
      function.module->sharers_of(*function.symbol), [&](const binary::Symbol& sharer) {
        return name == sharer.linkage_name || name == binary::demangle(sharer.linkage_name);
      });
}

}  // namespace hotline::analysis
