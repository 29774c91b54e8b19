// Line tables and inlined calls, and the types and variables that c2c reads through libdw.

#include "binary/elf_file.h"
#include "binary/types/parts.h"
#include "binary/types/variables.h"
#include "fuzz/targets/sandbox.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {
namespace {

void take_type_apart(const binary::Type* type) {
  if (type == nullptr) return;
  binary::leaves_of(*type);
  for (const u64 offset : {u64{0}, type->size() / 2}) {
    const std::optional<binary::Part> part = binary::part_at(*type, offset);
    require(!part || part->extent.contains(offset));
    if (const auto pointee = part ? binary::pointee_of(*part) : std::nullopt) {
      binary::part_at(*pointee->type, 8, true);
    }
  }
}

void read_variables(const MappedInput& mapped) {
  binary::Variables variables(mapped.module);
  for (const ElfAddress address : mapped.code_addresses(4)) {
    for (const binary::Local& local : variables.locals_at(address)) take_type_apart(local.type);
    take_type_apart(variables.result_of_function(address));
  }
  if (const binary::Section* data = mapped.module.elf_file()->find_section(".data")) {
    take_type_apart(variables.global_at(data->address, std::nullopt));
  }
}

}  // namespace

void fuzz_dwarf(Bytes input) {
  const MappedInput mapped(input);
  for (const ElfAddress address : mapped.code_addresses(32)) {
    const std::optional<binary::SourceLine> line = mapped.module.line_at(address);
    const std::vector<binary::SourceFrame> frames = mapped.module.source_at(address);
    require(!line || !frames.empty());
  }
  require(!mapped.module.why_no_lines()->reason.empty());
  if (mapped.module.debug_info() != nullptr) read_variables(mapped);
}

}  // namespace hotline::fuzz
