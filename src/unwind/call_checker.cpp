#include "unwind/call_checker.h"

#include <algorithm>

#include "unwind/calls.h"

namespace hotline::unwind {
namespace {

constexpr size_t most_functions_jumped_to = 32;
constexpr size_t most_known_calls = 500'000;

}  // namespace

CallEvidence CallChecker::check(const CodePoint& caller, const CodePoint& callee) {
  const binary::Module& module = modules_[callee.module];
  const binary::Symbol* function =
      module.function_at_offset(callee.offset - (callee.is_return ? 1 : 0));
  if (known_.size() == most_known_calls) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(
      {caller, {callee.module, function != nullptr ? function->start.value : UINT64_MAX}});
  if (is_new) entry->second = examine(caller, function);
  return entry->second;
}

CallEvidence CallChecker::examine(const CodePoint& caller, const binary::Symbol* callee) {
  const binary::Module& module = modules_[caller.module];
  const std::optional<ElfAddress> last_byte = module.address_of(caller.offset - 1);
  if (!last_byte || module.elf_file() == nullptr || module.architecture() != Architecture::x86_64) {
    return CallEvidence::possible;
  }
  const CallBefore call = call_before(*module.elf_file(), *last_byte + 1);
  const CallEvidence least =
      call.may_be_indirect ? CallEvidence::possible : CallEvidence::impossible;
  if (!call.target) return least;
  if (callee == nullptr) return CallEvidence::possible;
  return std::max(least, follow_jumps(module, *call.target, callee));
}

// Tail calls, PLT stubs and the cold parts of functions are all reached by jumps.
CallEvidence CallChecker::follow_jumps(const binary::Module& module, ElfAddress target,
                                       const binary::Symbol* callee) {
  bool may_go_anywhere = false;
  std::vector<const binary::Symbol*> reached{module.function_at(target)};
  for (size_t next = 0; next < reached.size(); ++next) {
    const binary::Symbol* function = reached[next];
    if (function == callee) return CallEvidence::proven;
    const auto exits = function != nullptr ? exits_of(*module.elf_file(), *function) : std::nullopt;
    if (!exits || next == most_functions_jumped_to) return CallEvidence::possible;
    if (function->linkage_name == std::string(callee->linkage_name) + "@plt") {
      return CallEvidence::proven;
    }
    for (const Transfer& jump : exits->jumps) {
      may_go_anywhere |= !jump.target;
      if (!jump.target) continue;
      const binary::Symbol* further = module.function_at(*jump.target);
      if (std::ranges::count(reached, further) == 0) reached.push_back(further);
    }
  }
  return may_go_anywhere ? CallEvidence::possible : CallEvidence::impossible;
}

}  // namespace hotline::unwind
