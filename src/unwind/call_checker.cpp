#include "unwind/call_checker.h"

#include <algorithm>

namespace hotline::unwind {
namespace {

using isa::x86::Transfer;

constexpr u64 longest_call = 8;
constexpr size_t most_functions_jumped_to = 32;
constexpr size_t most_known_calls = 500'000;

}  // namespace

CallEvidence CallChecker::check(const CodePoint& caller, const CodePoint& callee) {
  const binary::Module& module = modules_[callee.module];
  const binary::Symbol* function =
      module.function_at_offset(callee.offset - (callee.is_return ? 1 : 0));
  if (known_.size() == most_known_calls) known_.clear();
  const auto [entry, is_new] = known_.try_emplace({caller, function});
  if (is_new) entry->second = examine(caller, {module, function});
  return entry->second;
}

// x86 cannot be decoded backward, so each length that a call can have is tried.
CallEvidence CallChecker::examine(const CodePoint& caller, const Callee& callee) {
  const binary::Module& module = modules_[caller.module];
  const std::optional<ElfAddress> last_byte = module.address_of(caller.offset - 1);
  if (!last_byte || module.architecture() != Architecture::x86_64 ||
      !module.read_code(*last_byte, 1)) {
    return CallEvidence::possible;
  }
  CallEvidence best = CallEvidence::impossible;
  for (u64 length = 2; length <= longest_call; ++length) {
    const auto step = code_.read_one(caller.module, caller.offset - length);
    if (!step || step->length != length || step->transfer != Transfer::call) continue;
    best = std::max(best, step->destination && callee.function != nullptr
                              ? follow_jumps(module, *step->destination, callee)
                              : CallEvidence::possible);
  }
  return best;
}

// Tail calls, PLT stubs and the cold parts of functions are all reached by jumps.
CallEvidence CallChecker::follow_jumps(const binary::Module& module, ElfAddress target,
                                       const Callee& callee) {
  bool may_go_anywhere = false;
  std::vector<const binary::Symbol*> reached{module.function_at(target)};
  for (size_t next = 0; next < reached.size(); ++next) {
    const binary::Symbol* function = reached[next];
    if (function == callee.function) return CallEvidence::proven;
    const auto offset = function != nullptr ? module.offset_of(function->start) : std::nullopt;
    const auto code = offset ? code_.read(module.id(), *offset) : std::nullopt;
    if (!code || next == most_functions_jumped_to) return CallEvidence::possible;
    if (function->linkage_name == std::string(callee.function->linkage_name) + "@plt") {
      return CallEvidence::proven;
    }
    for (size_t index = 0; index < code->routine->size(); ++index) {
      const isa::x86::Step& step = (*code->routine)[index];
      if (step.transfer != Transfer::jump && step.transfer != Transfer::branch) continue;
      may_go_anywhere |= !step.destination;
      if (!step.destination || function->contains(*step.destination)) continue;
      const binary::Symbol* further = module.function_at(*step.destination);
      if (std::ranges::count(reached, further) == 0) reached.push_back(further);
    }
  }
  return may_go_anywhere ? CallEvidence::possible : CallEvidence::impossible;
}

}  // namespace hotline::unwind
