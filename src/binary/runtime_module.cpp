#include "binary/runtime_module.h"

#include <mutex>

namespace hotline::binary {
namespace {

const char* module_name_of(Language language) {
  return language == Language::python ? "[Python]" : "[Java]";
}

}  // namespace

RuntimeModule::RuntimeModule(ModuleId id, Language language)
    : Module(id, ModuleKind::runtime, module_name_of(language), module_name_of(language), false),
      language_(language) {}

FileOffset RuntimeModule::add(const RuntimeFunction& function) const {
  const auto kept = [this](std::string_view text) {
    return keep(std::string(text.substr(0, longest_text)));
  };
  const std::string_view name = kept(function.name);
  const std::string_view file = kept(function.file);
  const std::string_view md5 = kept(text_of(function.file_md5));
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] =
      starts_.try_emplace({name, file, function.first_line, md5}, entries_.size() * function_size);
  if (is_new) {
    entries_.push_back({{ElfAddress(entry->second), function_size, name},
                        {name, name, {file, function.first_line}},
                        bytes_of(md5)});
  }
  return FileOffset(entry->second);
}

void RuntimeModule::note_root(std::string_view file, const Root& root) const {
  const std::lock_guard lock(mutex_);
  if (!root.is_ours()) containers_.insert_or_assign(std::string(file), root);
}

Root RuntimeModule::source_root(std::string_view file) const {
  const std::shared_lock lock(mutex_);
  const auto found = containers_.find(file);
  return found != containers_.end() ? found->second : Root();
}

const RuntimeModule::Entry* RuntimeModule::entry_at(u64 offset) const {
  const std::shared_lock lock(mutex_);
  return offset / function_size < entries_.size() ? &entries_[offset / function_size] : nullptr;
}

RuntimeFunction RuntimeModule::function_of(FileOffset offset) const {
  const Entry& entry = *entry_at(offset.value);
  const SourceLine& definition = entry.source.definition;
  return {entry.source.name, definition.file, definition.line, entry.file_md5};
}

const Symbol* RuntimeModule::function_at(ElfAddress address) const {
  const Entry* entry = entry_at(address.value);
  return entry != nullptr ? &entry->symbol : nullptr;
}

std::vector<const Symbol*> RuntimeModule::functions() const {
  const std::shared_lock lock(mutex_);
  std::vector<const Symbol*> symbols;
  symbols.reserve(entries_.size());
  for (const Entry& entry : entries_) symbols.push_back(&entry.symbol);
  return symbols;
}

std::vector<SourceFrame> RuntimeModule::source_at(ElfAddress address) const {
  const Entry* entry = entry_at(address.value);
  if (entry == nullptr || entry->source.definition.file.empty()) return {};
  return {{entry->source.name, entry->source.definition.file,
           static_cast<u32>(address - entry->symbol.start), entry->file_md5, &entry->source}};
}

std::optional<SourceLine> RuntimeModule::line_at(ElfAddress address) const {
  const std::vector<SourceFrame> levels = source_at(address);
  if (levels.empty()) return std::nullopt;
  return SourceLine{levels.front().file, levels.front().line};
}

}  // namespace hotline::binary
