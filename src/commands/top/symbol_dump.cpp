#include "commands/top/symbol_dump.h"

#include <fmt/format.h>

#include "base/printable.h"
#include "commands/console.h"

namespace hotline::commands {

void SymbolDump::print_tables(const binary::ModuleTable& modules) const {
  for (const binary::ModuleId id : sampled_) {
    const binary::Module& module = modules[id];
    const std::vector<const binary::Symbol*> functions = module.functions();
    std::string table = fmt::format("\ndso: {} ({}, {} functions)\n", printable(module.name()),
                                    printable(module.path()), functions.size());
    for (const binary::Symbol* function : functions) {
      table += fmt::format(" {:x}-{:x} {}\n", function->start.value,
                           (function->start + function->size).value,
                           printable(module.name_of(*function)));
    }
    print(table);
  }
}

}  // namespace hotline::commands
