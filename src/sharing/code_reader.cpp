#include "sharing/code_reader.h"

#include <algorithm>

namespace hotline::sharing {
namespace {

constexpr u64 largest_function = u64{4} << 20;
constexpr size_t most_steps_held = 200'000;

}  // namespace

std::optional<CodeAt> CodeReader::read(binary::ModuleId module_id, FileOffset offset) {
  const binary::Module& module = modules_[module_id];
  const std::optional<ElfAddress> address = module.address_of(offset);
  return address ? read(module, *address) : std::nullopt;
}

std::shared_ptr<const isa::x86::Routine> CodeReader::routine_at(binary::ModuleId module,
                                                                ElfAddress start) {
  const std::optional<CodeAt> code = read(modules_[module], start);
  return code && code->routine->flow().starting_at(start) == 0 ? code->routine : nullptr;
}

std::optional<CodeAt> CodeReader::read(const binary::Module& module, ElfAddress address) {
  if (module.architecture() != Architecture::x86_64) return std::nullopt;
  const binary::Symbol* function = module.function_at(address);
  if (function == nullptr || function->size > largest_function) return std::nullopt;

  if (steps_held_ > most_steps_held) {
    routines_.clear();
    steps_held_ = 0;
  }
  const auto [entry, added] = routines_.try_emplace(function);
  if (added) {
    if (const Lookup<ByteBuffer> code = module.read_code(function->start, function->size)) {
      entry->second = std::make_shared<isa::x86::Routine>(*code, function->start);
      steps_held_ += entry->second->size();
    }
  }
  if (!entry->second) return std::nullopt;
  return CodeAt{entry->second, address};
}

std::optional<isa::x86::Step> CodeReader::read_one(binary::ModuleId module_id,
                                                   FileOffset offset) const {
  constexpr u64 longest_instruction = 15;
  const binary::Module& module = modules_[module_id];
  const std::optional<ElfAddress> address = module.address_of(offset);
  if (!address || module.architecture() != Architecture::x86_64) return std::nullopt;
  const binary::Symbol* function = module.function_at(*address);
  const u64 left =
      function != nullptr ? function->start + function->size - *address : longest_instruction;
  const Lookup<ByteBuffer> code = module.read_code(*address, std::min(left, longest_instruction));
  return code ? isa::x86::decode_step(*code, *address) : std::nullopt;
}

}  // namespace hotline::sharing
