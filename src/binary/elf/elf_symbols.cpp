#include "binary/elf/elf_symbols.h"

#include <algorithm>

#include <elf.h>

#include "base/error.h"
#include "binary/elf/frame_bounds.h"
#include "binary/elf/inflate.h"
#include "binary/elf/symbol_entries.h"
#include "binary/go/go_table.h"
#include "binary/kernel/markers.h"

namespace hotline::binary {
namespace {

SymbolCandidate candidate_from(const SymbolEntry& entry, std::string_view name) {
  const Binding binding = entry.binding == STB_WEAK    ? Binding::weak
                          : entry.binding == STB_LOCAL ? Binding::local
                                                       : Binding::global;
  return {{entry.address, entry.size, name}, binding};
}

// Fedora's stripped files carry a compressed ELF file with the symbols that .dynsym lacks.
std::unique_ptr<ElfFile> read_mini_debug_info(const ElfFile& file) {
  const Section* section = file.find_section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  try {
    return std::make_unique<ElfFile>(std::make_unique<InputFile>(
        file.input().place().describe(), inflate_xz(file.read(*section).bytes())));
  } catch (const Error& error) {
    file.note_damage(section->name, error.what());
    return nullptr;
  }
}

void end_before(Symbol& symbol, const Symbol* next) {
  if (next != nullptr) symbol.size = std::min(symbol.size, next->start - symbol.start);
}

}  // namespace

ElfSymbols::ElfSymbols(const ElfFile& file, const ElfFile* debug_file, CodeKind kind)
    : file_(file), kind_(kind) {
  choose_sources(debug_file);
  read_functions();
}

void ElfSymbols::choose_sources(const ElfFile* debug_file) {
  const auto use = [this](const ElfFile* file, std::string_view name) {
    const Section* table = file != nullptr ? file->find_section(name) : nullptr;
    if (table != nullptr) sources_.push_back({file, table});
    return table != nullptr;
  };
  if (use(debug_file, ".symtab") || use(&file_, ".symtab")) {
    is_stripped_ = false;
  } else {
    mini_debug_info_ = read_mini_debug_info(file_);
    is_stripped_ = !use(mini_debug_info_.get(), ".symtab");
  }
  use(&file_, ".dynsym");
}

template <typename Visit>
void ElfSymbols::for_each_defined(const Visit& visit) const {
  for (const Source& source : sources_) {
    const SymbolEntries entries(*source.file, *source.table);
    for (size_t index = 0; index < entries.size(); ++index) {
      const SymbolEntry entry = entries[index];
      if (entry.section != nullptr && entry.name != 0) visit(entry, entries);
    }
  }
}

void ElfSymbols::read_functions() {
  std::vector<SymbolCandidate> sized;
  if (const auto go = is_stripped_ ? GoTable::open(file_) : nullptr) {
    for (const Symbol& function : go->functions()) sized.push_back({function});
  }
  if (!sized.empty()) is_stripped_ = false;
  std::vector<SymbolCandidate> resolvers;
  std::vector<SymbolCandidate> labels;
  for_each_defined([&](const SymbolEntry& entry, const SymbolEntries& entries) {
    const bool may_be_code =
        entry.type == STT_FUNC || entry.type == STT_GNU_IFUNC || entry.type == STT_NOTYPE;
    // mold names its stubs, in a way of its own.
    if (!may_be_code || !entry.section->is_code() || is_plt(*entry.section)) return;
    const std::string_view name = entries.name_of(entry);
    if (name.empty() || is_assembler_label(name) || !entry.section->contains(entry.address)) return;
    SymbolCandidate candidate = candidate_from(entry, name);
    if (kind_ == CodeKind::kernel && is_kernel_alias(name)) candidate.binding = Binding::weak;
    if (entry.type == STT_GNU_IFUNC) resolvers.push_back(candidate);
    if (kind_ == CodeKind::kernel && is_kernel_marker(name)) {
      candidate.symbol.linkage_name = {};
    } else if (entry.size > 0) {
      sized.push_back(candidate);
      return;
    }
    candidate.symbol.size = entry.section->size - (entry.address - entry.section->address);
    labels.push_back(candidate);
  });
  sized_ = SymbolTable(std::move(sized), [this](std::span<const SymbolCandidate> aliases) {
    if (kind_ == CodeKind::program) folded_.add(aliases);
  });
  resolvers_ = SymbolTable(std::move(resolvers));
  labels_ = SymbolTable(std::move(labels));
}

const Symbol* ElfSymbols::function_at(ElfAddress address) const {
  if (const Symbol* function = sized_.find(address)) return function;
  const bool in_plt = std::ranges::any_of(file_.sections(), [address](const Section& section) {
    return section.contains(address) && is_plt(section);
  });
  return (in_plt ? stubs() : inferred()).find(address);
}

std::vector<const Symbol*> ElfSymbols::functions() const {
  std::vector<const Symbol*> list;
  for (const SymbolTable* table : {&sized_, &stubs(), &inferred()}) {
    const auto before = std::ssize(list);
    table->list_in(list);
    std::ranges::inplace_merge(list, list.begin() + before, {}, &Symbol::start);
  }
  return list;
}

const Symbol* ElfSymbols::variable_at(ElfAddress address) const {
  const auto read_variables = [this] {
    std::vector<SymbolCandidate> variables;
    for_each_defined([&](const SymbolEntry& entry, const SymbolEntries& entries) {
      if (entry.type != STT_OBJECT || entry.size == 0) return;
      variables.push_back(candidate_from(entry, entries.name_of(entry)));
    });
    return SymbolTable(std::move(variables));
  };
  return variables_.get(read_variables).find(address);
}

// The local symbols of each unit follow an entry with its file's name.
std::string_view ElfSymbols::unit_of(const Symbol& function) const {
  const auto& units = units_.get([this] {
    FlatMap<ElfAddress, std::string_view> found;
    if (sources_.empty()) return found;
    const SymbolEntries entries(*sources_.front().file, *sources_.front().table);
    std::string_view file;
    for (size_t index = 0; index < entries.size(); ++index) {
      const SymbolEntry entry = entries[index];
      if (entry.type == STT_FILE) file = base_name(entries.name_of(entry));
      if (entry.type == STT_FUNC && entry.binding == STB_LOCAL) found[entry.address] = file;
    }
    return found;
  });
  const auto unit = units.find(function.start);
  return unit != units.end() ? unit->second : "";
}

const SymbolTable& ElfSymbols::stubs() const {
  const auto read_stubs = [this] {
    Stubs stubs{read_plt_stubs(file_, resolvers_)};
    std::vector<SymbolCandidate> candidates;
    candidates.reserve(stubs.named.size());
    for (const PltStub& stub : stubs.named) {
      candidates.push_back({{stub.start, stub.size, stub.name}});
    }
    stubs.table = SymbolTable(std::move(candidates));
    return stubs;
  };
  return stubs_.get(read_stubs).table;
}

const SymbolTable& ElfSymbols::inferred() const {
  return inferred_.get([this] { return infer_functions(); });
}

SymbolTable ElfSymbols::infer_functions() const {
  const SymbolTable frames(read_frame_bounds(file_));
  std::vector<SymbolCandidate> functions;
  for (Symbol label : labels_.all()) {
    if (label.linkage_name.empty() || sized_.find(label.start) != nullptr) continue;
    if (const Symbol* frame = frames.find(label.start)) {
      label.size = frame->size - (label.start - frame->start);
    } else if (is_stripped_) {
      continue;  // Any number of nameless functions may follow it.
    }
    for (const SymbolTable* table : {&sized_, &labels_, &frames}) {
      end_before(label, table->next_after(label.start));
    }
    functions.push_back({label});
  }
  std::vector<const Section*> plts;
  for (const Section& section : file_.sections()) {
    if (is_plt(section)) plts.push_back(&section);
  }
  for (const Symbol& frame : frames.all()) {
    const auto holds_frame = [&](const Section* plt) { return plt->contains(frame.start); };
    if (sized_.find(frame.start) != nullptr || std::ranges::any_of(plts, holds_frame)) continue;
    functions.push_back({frame});
  }
  if (kind_ == CodeKind::vdso) name_jump_targets(functions);
  return SymbolTable(std::move(functions));
}

// Some of x86's exported vdso functions are one jump to a private function that does the work.
void ElfSymbols::name_jump_targets(std::vector<SymbolCandidate>& functions) const {
  constexpr u8 jump = 0xe9;
  constexpr u64 jump_size = 5;
  constexpr u64 with_landing_pad = jump_size + 4;
  if (file_.machine() != EM_X86_64) return;
  for (const Symbol& exported : sized_.all()) {
    if (exported.size != jump_size && exported.size != with_landing_pad) continue;
    const ElfAddress end = exported.start + exported.size;
    const Lookup<ByteBuffer> code = file_.read_loaded(end - jump_size, jump_size);
    if (!code || code->size() != jump_size || code->front() != jump) continue;
    for (SymbolCandidate& function : functions) {
      if (function.symbol.start == end + load<i32>(&(*code)[1]) &&
          function.symbol.linkage_name.empty()) {
        function.symbol.linkage_name = exported.linkage_name;
      }
    }
  }
}

}  // namespace hotline::binary
