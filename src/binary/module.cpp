#include "binary/module.h"

#include <fmt/format.h>

#include "binary/display_names.h"
#include "binary/elf_file.h"

namespace hotline::binary {

Module::Module(ModuleId id, ModuleKind kind, std::string name, std::string path, bool demangle)
    : id_(id),
      kind_(kind),
      name_(std::move(name)),
      path_(std::move(path)),
      display_names_(std::make_unique<DisplayNames>(demangle)) {}

Module::~Module() = default;

const Symbol* Module::function_at_offset(FileOffset offset) const {
  const std::optional<ElfAddress> address = address_of(offset);
  return address ? function_at(*address) : nullptr;
}

std::string_view Module::name_of(const Symbol& symbol) const {
  if (const auto sharers = sharers_of(symbol); !sharers.empty())
    return display_names_->of_shared(sharers);
  return symbol.linkage_name.empty() ? display_names_->of_unnamed(symbol.start)
                                     : display_names_->of(symbol.linkage_name);
}

std::string_view Module::keep(std::string text) const {
  return display_names_->keep(std::move(text));
}

// Not --symfs, which holds copies of binaries: their sources are where the user built them.
Root Module::source_root(std::string_view /*file*/) const { return {}; }

// The rest describes a module about which nothing is known but its name.

std::optional<ElfAddress> Module::address_of(FileOffset offset) const {
  return ElfAddress(offset.value);
}

std::optional<FileOffset> Module::offset_of(ElfAddress address) const {
  return FileOffset(address.value);
}

Lookup<ByteBuffer> Module::read_code(ElfAddress /*start*/, u64 /*size*/) const {
  return Miss{fmt::format("no file holds the code of {}", name_)};
}

BuildId Module::build_id() const { return {}; }
std::optional<i64> Module::built_ns() const { return std::nullopt; }
Architecture Module::architecture() const { return Architecture::unknown; }
const Symbol* Module::function_at(ElfAddress /*address*/) const { return nullptr; }
std::vector<const Symbol*> Module::functions() const { return {}; }
const SourceFunction* Module::script_function_of(const Symbol& /*function*/) const {
  return nullptr;
}

std::span<const Symbol> Module::sharers_of(const Symbol& /*function*/) const { return {}; }
std::string_view Module::unit_of(const Symbol& /*function*/) const { return {}; }
const Symbol* Module::variable_at(ElfAddress /*address*/) const { return nullptr; }
std::vector<SourceFrame> Module::source_at(ElfAddress /*address*/) const { return {}; }
std::optional<SourceLine> Module::line_at(ElfAddress /*address*/) const { return std::nullopt; }
const ElfFile* Module::elf_file() const { return nullptr; }
const ElfFile* Module::separate_debug_file() const { return nullptr; }
const DebugInfo* Module::debug_info() const { return nullptr; }
std::optional<Diagnosis> Module::why_no_names() const { return std::nullopt; }
std::optional<Diagnosis> Module::why_no_lines() const { return std::nullopt; }

}  // namespace hotline::binary
