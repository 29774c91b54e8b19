#include "binary/elf_module.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::binary {

ElfModule::ElfModule(ModuleId id, ModuleKind kind, std::string name, std::string path,
                     const Context& context)
    : Module(id, kind, std::move(name), std::move(path), context.options.demangle),
      context_(context) {}

std::optional<i64> ElfModule::built_ns() const {
  return object() != nullptr ? object()->file().input().modified_ns() : std::nullopt;
}

Architecture ElfModule::architecture() const {
  return object() != nullptr ? object()->file().architecture() : context_.machine.architecture;
}

const Symbol* ElfModule::function_at(ElfAddress address) const {
  return object() != nullptr ? object()->function_at(address) : nullptr;
}

std::vector<const Symbol*> ElfModule::functions() const {
  return object() != nullptr ? object()->functions() : std::vector<const Symbol*>();
}

std::span<const Symbol> ElfModule::sharers_of(const Symbol& function) const {
  return object() != nullptr ? object()->fullest_symbols().sharers_of(function)
                             : std::span<const Symbol>();
}

std::string_view ElfModule::unit_of(const Symbol& function) const {
  return object() != nullptr ? object()->fullest_symbols().unit_of(function) : "";
}

const Symbol* ElfModule::variable_at(ElfAddress address) const {
  return object() != nullptr ? object()->variable_at(address) : nullptr;
}

std::vector<SourceFrame> ElfModule::source_at(ElfAddress address) const {
  const dwarf::DwarfFile* dwarf = object() != nullptr ? object()->dwarf() : nullptr;
  if (dwarf != nullptr) return dwarf->source_at(address);
  const GoTable* go = object() != nullptr ? object()->go_table() : nullptr;
  return go != nullptr ? go->source_at(address) : std::vector<SourceFrame>();
}

std::optional<SourceLine> ElfModule::line_at(ElfAddress address) const {
  const dwarf::DwarfFile* dwarf = object() != nullptr ? object()->dwarf() : nullptr;
  if (dwarf != nullptr) return dwarf->line_at(address);
  const std::vector<SourceFrame> levels = source_at(address);
  if (levels.empty()) return std::nullopt;
  return SourceLine{levels.front().file, levels.front().line};
}

bool ElfModule::may_have_lines() const {
  return object() != nullptr && (object()->dwarf() != nullptr || object()->go_table() != nullptr);
}

Root ElfModule::source_root(std::string_view file) const {
  if (object() == nullptr) return {};
  const Root& root = object()->file().input().place().root;
  return root.label.starts_with("/proc/") ? root : context_.source_root(file);
}

Lookup<ByteBuffer> ElfModule::read_code(ElfAddress start, u64 size) const {
  if (object() != nullptr) return object()->file().read_loaded(start, size);
  const Diagnosis& failure = found().failure;
  return Miss{fmt::format("{} (searched {})", failure.reason, fmt::join(failure.searched, "; "))};
}

const ElfFile* ElfModule::elf_file() const {
  return object() != nullptr ? &object()->file() : nullptr;
}

const ElfFile* ElfModule::separate_debug_file() const {
  return object() != nullptr ? object()->debug_file() : nullptr;
}

const DebugInfo* ElfModule::debug_info() const {
  return object() != nullptr ? object()->debug_info() : nullptr;
}

std::optional<Diagnosis> ElfModule::why_no_names() const {
  return object() != nullptr ? object()->why_no_names() : found().failure;
}

std::optional<Diagnosis> ElfModule::why_no_lines() const {
  return object() != nullptr ? object()->why_no_lines() : found().failure;
}

}  // namespace hotline::binary
