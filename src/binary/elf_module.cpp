#include "binary/elf_module.h"

#include <fmt/format.h>

namespace hotline::binary {

ElfModule::ElfModule(ModuleId id, ModuleKind kind, std::string name, std::string path,
                     const Context& context)
    : Module(id, kind, std::move(name), std::move(path), context.options.demangle),
      context_(context) {}

Architecture ElfModule::architecture() const {
  return object() != nullptr ? object()->file().architecture() : context_.machine.architecture;
}

const Symbol* ElfModule::function_at(ElfAddress address) const {
  return object() != nullptr ? object()->symbols().function_at(address) : nullptr;
}

std::vector<const Symbol*> ElfModule::functions() const {
  return object() != nullptr ? object()->symbols().functions() : std::vector<const Symbol*>();
}

const Symbol* ElfModule::variable_at(ElfAddress address) const {
  return object() != nullptr ? object()->symbols().variable_at(address) : nullptr;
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

std::optional<Diagnosis> ElfModule::why_no_names() const {
  return object() != nullptr ? object()->why_no_names() : found().failure;
}

std::optional<Diagnosis> ElfModule::why_no_lines() const {
  return object() != nullptr ? object()->why_no_names() : found().failure;
}

}  // namespace hotline::binary
