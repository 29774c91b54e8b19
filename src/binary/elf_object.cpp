#include "binary/elf_object.h"

#include <algorithm>

#include "binary/debug_file_search.h"

namespace hotline::binary {
namespace {

bool is_named(const Symbol* symbol) { return symbol != nullptr && !symbol->linkage_name.empty(); }

}  // namespace

ElfObject::ElfObject(std::unique_ptr<ElfFile> file, Place origin, CodeKind kind,
                     const Context& context)
    : file_(std::move(file)), origin_(std::move(origin)), kind_(kind), context_(context) {}

const ElfObject::DebugFile& ElfObject::local_debug_file() const {
  return local_debug_file_.get([this] {
    DebugFile found;
    if (!has_dwarf(*file_)) found.file = find_debug_file(*file_, origin_, context_, found.search);
    return found;
  });
}

const ElfFile* ElfObject::downloaded_debug_file(bool wait) const {
  if (const DebugFile* downloaded = downloaded_debug_file_.peek()) return downloaded->file.get();
  const BuildId& id = file_->build_id();
  const std::string_view name = base_name(origin_.path);
  if (!wait && !context_.downloads.has_ended(Wanted::debug_file, id, name)) return nullptr;
  const auto fetch = [&] {
    DebugFile found;
    found.file = context_.downloads.fetch(Wanted::debug_file, id, name, unless_build_id_is(id),
                                          found.search);
    return found;
  };
  return downloaded_debug_file_.get(fetch).file.get();
}

const ElfSymbols& ElfObject::local_symbols() const {
  return *local_symbols_.get(
      [this] { return std::make_unique<ElfSymbols>(*file_, debug_file(), kind_); });
}

const ElfSymbols* ElfObject::downloaded_symbols() const {
  if (!local_symbols().is_stripped()) return nullptr;
  const ElfFile* downloaded = downloaded_debug_file(context_.waits_for_downloads());
  if (downloaded == nullptr) return nullptr;
  const auto read = [&] { return std::make_unique<ElfSymbols>(*file_, downloaded, kind_); };
  return downloaded_symbols_.get(read).get();
}

const ElfSymbols& ElfObject::fullest_symbols() const {
  const auto* downloaded = downloaded_symbols_.peek();
  return downloaded != nullptr ? **downloaded : local_symbols();
}

// A name that the file itself gives is kept when a download arrives, so that rows do not split.
const Symbol* ElfObject::function_at(ElfAddress address) const {
  const Symbol* function = local_symbols().function_at(address);
  const ElfSymbols* better = is_named(function) ? nullptr : downloaded_symbols();
  return better != nullptr ? better->function_at(address) : function;
}

std::vector<const Symbol*> ElfObject::functions() const {
  const auto* better = downloaded_symbols_.peek();
  if (better == nullptr) return local_symbols().functions();
  std::vector<const Symbol*> list = (*better)->functions();
  for (const Symbol*& function : list) {
    const Symbol* local = local_symbols().function_at(function->start);
    if (is_named(local)) function = local;
  }
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

const Symbol* ElfObject::variable_at(ElfAddress address) const {
  const Symbol* variable = local_symbols().variable_at(address);
  const ElfSymbols* better = variable != nullptr ? nullptr : downloaded_symbols();
  return better != nullptr ? better->variable_at(address) : variable;
}

const dwarf::DwarfFile* ElfObject::dwarf(bool wait) const {
  const auto open = [this](const ElfFile* file) {
    const bool is_usable = file != nullptr && has_dwarf(*file);
    return is_usable ? std::make_unique<dwarf::DwarfFile>(*file, origin_, context_) : nullptr;
  };
  const auto& local =
      local_dwarf_.get([&] { return open(debug_file() != nullptr ? debug_file() : file_.get()); });
  if (local) return local.get();
  const ElfFile* downloaded = downloaded_debug_file(wait);
  if (downloaded == nullptr) return nullptr;
  return downloaded_dwarf_.get([&] { return open(downloaded); }).get();
}

const DebugInfo* ElfObject::debug_info() const {
  const dwarf::DwarfFile* source = dwarf(!context_.options.interactive);
  if (source == nullptr) return nullptr;
  return debug_info_.get([&] { return std::make_unique<DebugInfo>(*source); }).get();
}

Diagnosis ElfObject::why_no_names() const {
  if (std::optional<Diagnosis> damage = explain_damage()) return *damage;
  if (!local_symbols().is_stripped() || downloaded_symbols_.peek() != nullptr) {
    return {.reason = "no symbol covers these addresses"};
  }
  return explain_missing_debug_file("the file is stripped, and its debug file was not found");
}

Diagnosis ElfObject::why_no_lines() const {
  if (std::optional<Diagnosis> damage = explain_damage()) return *damage;
  const dwarf::DwarfFile* source = dwarf();
  if (source == nullptr) {
    return explain_missing_debug_file("the file has no DWARF, and no debug file was found");
  }
  return source->why_incomplete().value_or(Diagnosis{
      .reason = "its DWARF does not cover these addresses", .remedy = "compile all of it with -g"});
}

std::optional<Diagnosis> ElfObject::explain_damage() const {
  for (const ElfFile* file : {&this->file(), debug_file()}) {
    if (const auto damage = file != nullptr ? file->damage() : std::nullopt) {
      return Diagnosis{.reason = *damage, .remedy = "rebuild or reinstall that file"};
    }
  }
  return std::nullopt;
}

Diagnosis ElfObject::explain_missing_debug_file(std::string reason) const {
  Diagnosis diagnosis{std::move(reason), local_debug_file().search.searched(),
                      "install its debug package, or build it with -g and do not strip it"};
  if (kind_ == CodeKind::vdso) diagnosis.remedy = "install the kernel's debug package";
  if (!context_.downloads.is_enabled()) {
    diagnosis.remedy += ", or set DEBUGINFOD_URLS";
  } else if (const DebugFile* downloaded = downloaded_debug_file_.peek()) {
    std::ranges::copy(downloaded->search.searched(), std::back_inserter(diagnosis.searched));
  } else if (!file_->build_id().empty()) {
    diagnosis.remedy = "wait for debuginfod, which is being asked";
  }
  return diagnosis;
}

}  // namespace hotline::binary
