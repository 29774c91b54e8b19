#include "analysis/annotation/address_namer.h"

#include <elf.h>
#include <fmt/format.h>

#include "base/error.h"
#include "binary/elf/relocations.h"
#include "binary/elf/symbol_entries.h"

namespace hotline::analysis {
namespace {

std::string name_within(const binary::Module& module, const binary::Symbol& symbol,
                        ElfAddress address) {
  if (address == symbol.start) return std::string(module.name_of(symbol));
  return fmt::format("{}+{:#x}", module.name_of(symbol), address - symbol.start);
}

Referent function_holding(const binary::Module& module, ElfAddress address) {
  const binary::Symbol* symbol = module.function_at(address);
  if (symbol == nullptr) return {};
  return {name_within(module, *symbol, address), FunctionRef{module.id(), symbol}};
}

const binary::Section* got_of(const binary::Module& module) {
  return module.elf_file() != nullptr ? module.elf_file()->find_section(".got") : nullptr;
}

}  // namespace

Referent AddressNamer::code_at(ElfAddress address) const {
  Referent own = function_holding(module_, address);
  if (own.function || module_.kind() != binary::ModuleKind::kernel_module) return own;
  return other_kernel_code_at(address);
}

// A kernel module calls the kernel directly. Offsets in both are the addresses that they ran at.
Referent AddressNamer::other_kernel_code_at(ElfAddress address) const {
  const std::optional<FileOffset> ran_at = module_.offset_of(address);
  const binary::Module* kernel = nullptr;
  for (const binary::Module* other : modules_.all()) {
    if (other->kind() != binary::ModuleKind::kernel) continue;
    if (kernel != nullptr) return {};  // With a guest's too, it is not known whose module this is.
    kernel = other;
  }
  const auto there = kernel != nullptr && ran_at ? kernel->address_of(*ran_at) : std::nullopt;
  return there ? function_holding(*kernel, *there) : Referent{};
}

Referent AddressNamer::data_at(ElfAddress address) {
  if (const binary::Section* got = got_of(module_); got != nullptr && got->contains(address)) {
    if (!got_) got_ = read_got();
    const auto slot = got_->find(address);
    return slot != got_->end() ? slot->second : Referent{};
  }
  if (const binary::Symbol* variable = module_.variable_at(address)) {
    return {name_within(module_, *variable, address)};
  }
  return {function_holding(module_, address).name};
}

// rustc, and compilers given -fno-plt, call through these slots, even within one file.
FlatMap<ElfAddress, Referent> AddressNamer::read_got() const try {
  const binary::ElfFile& file = *module_.elf_file();
  const binary::Section* relocations = file.find_section(".rela.dyn");
  const binary::Section* table = file.find_section(".dynsym");
  if (relocations == nullptr || table == nullptr || !holds_relocations(*relocations)) return {};

  const binary::SymbolEntries symbols(file, *table);
  const binary::Section& got = *got_of(module_);
  FlatMap<ElfAddress, Referent> slots;
  for_each_relocation(file, *relocations, [&](const binary::Relocation& relocation) {
    const ElfAddress slot(relocation.target);
    if (!got.contains(slot)) return;
    Referent referent;
    if (relocation.symbol != 0 && relocation.symbol < symbols.size()) {
      referent.name =
          module_.name_of({.linkage_name = symbols.name_of(symbols[relocation.symbol])});
    } else if (file.machine() == EM_X86_64 && relocation.type == R_X86_64_RELATIVE) {
      referent = function_holding(module_, ElfAddress(relocation.addend.value_or(0)));
    }
    if (!referent.name.empty()) slots[slot] = {referent.name + "@got", referent.function};
  });
  return slots;
} catch (const Error&) {
  return {};  // Damaged tables cost only these names.
}

}  // namespace hotline::analysis
