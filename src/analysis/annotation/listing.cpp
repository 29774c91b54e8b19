#include "analysis/annotation/listing.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/annotation/address_namer.h"
#include "analysis/annotation/copies.h"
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
  instruction.leaves_copy = instruction.is_jump() && referent.function &&
                            std::ranges::count(listing.hosts, referent.function->symbol) > 0;
  instruction.target_name = std::move(referent.name);
}

void name_data(ListedInstruction& instruction, AddressNamer& namer) {
  Referent referent = namer.data_at(*instruction.data);
  if (instruction.flow != isa::Flow::onward) instruction.callee = referent.function;
  instruction.data_name = std::move(referent.name);
}

void append_instructions(CodeListing& listing, const binary::Module& module,
                         const binary::Symbol& host, isa::Syntax syntax) {
  const binary::SourceFunction* written = listing.function.written;
  const binary::SourceFunction* compiled = written ? source_of_symbol(module, host) : nullptr;
  const bool is_whole = !written || (compiled != nullptr && is_same_function(*compiled, *written));
  const ByteBuffer code = code_of_function(module, host);
  std::vector<isa::Instruction> decoded =
      isa::disassemble(listing.architecture, code, host.start, syntax);
  if (is_whole) listing.instructions.reserve(listing.instructions.size() + decoded.size());
  for (isa::Instruction& instruction : decoded) {
    if (!is_whole && !is_in_function(module, listing.function, instruction.address)) continue;
    const Bytes bytes = Bytes(code).subspan(instruction.address - host.start, instruction.size);
    listing.instructions.push_back({std::move(instruction)});
    listing.instructions.back().code_position = listing.code.size();
    append_bytes(listing.code, bytes);
  }
}

}  // namespace

ShownFunction shown_function(const binary::ModuleTable& modules, FunctionRef function) {
  return {&modules[function.module], function.written != nullptr ? nullptr : function.symbol,
          function.written};
}

std::optional<InstructionIndex> CodeListing::index_of(ElfAddress address) const {
  if (address < start() || address >= instructions.back().end()) return std::nullopt;
  const auto after =
      std::ranges::upper_bound(instructions, address, {}, &ListedInstruction::address);
  if (address >= std::prev(after)->end()) return std::nullopt;
  return static_cast<InstructionIndex>(after - instructions.begin() - 1);
}

CodeListing list_function(const binary::ModuleTable& modules, FunctionRef function,
                          std::vector<const binary::Symbol*> hosts, isa::Syntax syntax,
                          std::vector<ListedInstruction> lines) {
  const binary::Module& module = modules[function.module];
  CodeListing listing{.function = function,
                      .hosts = std::move(hosts),
                      .name = std::string(shown_function(modules, function).plain_name()),
                      .object_name = module.name(),
                      .object_path = module.path(),
                      .architecture = module.architecture()};
  if (listing.is_only_source()) {
    listing.instructions = std::move(lines);
    listing.code.resize(1);
    return listing;
  }
  for (const binary::Symbol* host : listing.hosts)
    append_instructions(listing, module, *host, syntax);
  if (listing.instructions.empty()) {
    throw Error(fmt::format("cannot annotate {}: no whole instruction is its own", listing.name));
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
  const auto shown = [&](FunctionRef function) { return shown_function(modules, function); };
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
