#include "analysis/annotation/listing.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/annotation/address_namer.h"
#include "base/error.h"

namespace hotline::analysis {
namespace {

// The largest functions that compilers make have a few megabytes.
constexpr u64 largest_listed_function = u64{16} << 20;

ByteBuffer code_of_function(const binary::Module& module, const binary::Symbol& symbol) {
  const std::string subject = fmt::format("cannot annotate {}", module.name_of(symbol));
  if (module.kind() == binary::ModuleKind::marker) throw Error(subject + ": it is not code");
  if (symbol.size > largest_listed_function) {
    throw Error(fmt::format("{}: its {} bytes are past the limit of {} MiB", subject, symbol.size,
                            largest_listed_function >> 20));
  }
  Lookup<ByteBuffer> code = module.read_code(symbol.start, symbol.size);
  if (!code) throw Error(fmt::format("{}: {}", subject, code.miss().reason));
  if (code->empty()) throw Error(subject + ": its symbol has no size");
  return std::move(*code);
}

void link_target(CodeListing& listing, ListedInstruction& instruction, const AddressNamer& namer) {
  const ElfAddress target = *instruction.target;
  if (instruction.is_jump()) instruction.local_target = listing.index_of(target);
  if (instruction.local_target) {
    const u32 jumps_in = ++listing.instructions[*instruction.local_target].jumps_in;
    listing.most_jumps_in = std::max(listing.most_jumps_in, jumps_in);
    ++listing.local_jumps;
    return;
  }
  // A call in a kernel module's file, which has not been linked yet, seems to go just past itself.
  if (target == instruction.end() && listing.index_of(target)) return;
  Referent referent = namer.code_at(target);
  instruction.callee = referent.function;
  instruction.target_name = std::move(referent.name);
}

void name_data(ListedInstruction& instruction, AddressNamer& namer) {
  Referent referent = namer.data_at(*instruction.data);
  if (instruction.flow != isa::Flow::onward) instruction.callee = referent.function;
  instruction.data_name = std::move(referent.name);
}

}  // namespace

std::optional<InstructionIndex> CodeListing::index_of(ElfAddress address) const {
  if (address - start() >= code.size()) return std::nullopt;
  const auto after =
      std::ranges::upper_bound(instructions, address, {}, &ListedInstruction::address);
  return static_cast<InstructionIndex>(after - instructions.begin() - 1);
}

CodeListing list_function(const binary::ModuleTable& modules, FunctionRef function,
                          isa::Syntax syntax) {
  const binary::Module& module = modules[function.module];
  CodeListing listing{.function = function,
                      .name = std::string(module.name_of(*function.symbol)),
                      .object_name = module.name(),
                      .object_path = module.path(),
                      .architecture = module.architecture(),
                      .code = code_of_function(module, *function.symbol)};

  std::vector<isa::Instruction> decoded =
      isa::disassemble(listing.architecture, listing.code, function.symbol->start, syntax);
  listing.instructions.reserve(decoded.size());
  for (isa::Instruction& instruction : decoded) {
    listing.instructions.push_back({std::move(instruction)});
  }
  AddressNamer namer(modules, module);
  for (ListedInstruction& instruction : listing.instructions) {
    if (instruction.target) link_target(listing, instruction, namer);
    if (instruction.data) name_data(instruction, namer);
  }
  return listing;
}

void tell_functions_apart(CodeListing& listing, const binary::ModuleTable& modules,
                          DistinctFunctions& names) {
  const auto shown = [&](FunctionRef function) {
    return ShownFunction{&modules[function.module], function.symbol};
  };
  names.add(shown(listing.function));
  for (const ListedInstruction& instruction : listing.instructions) {
    if (instruction.callee) names.add(shown(*instruction.callee));
  }
  names.update();
  listing.name = names.name_of(shown(listing.function));
  for (ListedInstruction& instruction : listing.instructions) {
    if (!instruction.callee || instruction.target_name.empty()) continue;
    const ShownFunction callee = shown(*instruction.callee);
    instruction.target_name.replace(0, callee.plain_name().size(), names.name_of(callee));
  }
}

}  // namespace hotline::analysis
