// ELF headers, notes, compressed sections, symbols, PLT stubs, Go's table and function bounds.

#include "binary/elf_file.h"
#include "capture/system/elf_build_id.h"
#include "fuzz/targets/sandbox.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {

void fuzz_elf(Bytes input) {
  const MappedInput mapped(input);
  const binary::Module& module = mapped.module;
  capture::read_elf_build_id(*open_regular_file(Sandbox::instance().folder() + "/input"));

  for (const binary::Symbol* function : module.functions()) {
    module.name_of(*function);
    module.read_code(function->start, function->size);
  }
  for (const ElfAddress address : mapped.code_addresses(16)) {
    const binary::Symbol* function = module.function_at(address);
    require(function == nullptr || function->contains(address));
    const binary::Symbol* variable = module.variable_at(address);
    require(variable == nullptr || variable->contains(address));
    if (const auto offset = module.offset_of(address)) module.address_of(*offset);
  }
  if (const binary::ElfFile* file = module.elf_file()) {
    for (const char* name : {".debug_info", ".debug_line"}) file->bytes_of(name);
  }
  require(!module.why_no_names()->reason.empty());
}

}  // namespace hotline::fuzz
