#pragma once

#include <optional>
#include <string>

#include "analysis/function_ref.h"
#include "base/flat_map.h"
#include "binary/module_table.h"

namespace hotline::analysis {

// What an instruction's address refers to. Both are empty where no symbol holds it.
struct Referent {
  std::string name;  // "puts@plt", "table+0x10", "free@got"
  std::optional<FunctionRef> function;
};

// Names the addresses in one module's code.
class AddressNamer {
 public:
  AddressNamer(const binary::ModuleTable& modules, const binary::Module& module)
      : modules_(modules), module_(module) {}

  Referent code_at(ElfAddress address) const;
  // For a slot of the GOT, what the loader puts there.
  Referent data_at(ElfAddress address);

 private:
  Referent other_kernel_code_at(ElfAddress address) const;
  FlatMap<ElfAddress, Referent> read_got() const;

  const binary::ModuleTable& modules_;
  const binary::Module& module_;
  std::optional<FlatMap<ElfAddress, Referent>> got_;
};

}  // namespace hotline::analysis
