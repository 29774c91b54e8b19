// A load may overwrite the register that held its address:
//
//   lea  8(%rbx),%rax
//   mov  (%rax),%rax      <- afterwards rax is the data, but the address is still rbx + 8
//
// So the straight code that leads to the access is run on symbols, and the address is written in
// terms of what is there at the end. In unoptimised code that is often a slot of the frame:
//
//   mov  -8(%rbp),%rax
//   mov  16(%rax),%rax    <- the address is the word at rbp - 8, plus 16

#include "isa/x86/address_recovery.h"

#include <algorithm>

#include "isa/x86/symbolic_machine.h"

namespace hotline::isa::x86 {
namespace {

constexpr size_t longest_lead_in = 40;

// Runs the steps that must have come before this one.
SymbolicMachine run_lead_in(const Routine& routine, size_t index, RoutineAt routine_at = {}) {
  std::vector<size_t> path;
  while (path.size() < longest_lead_in && index != 0) {
    const std::vector<size_t> before = routine.flow().predecessors(index);
    if (before.size() != 1) break;
    index = before.front();
    path.push_back(index);
  }
  SymbolicMachine machine(std::move(routine_at));
  for (auto step = path.rbegin(); step != path.rend(); ++step) machine.run(routine[*step]);
  return machine;
}

}  // namespace

bool AddressFormula::reads_memory() const {
  return std::ranges::any_of(
      nested, [](const Nested& part) { return part.is_load || part.operand.reads_memory(); });
}

std::optional<u64> AddressFormula::evaluate(const MachineState& state) const {
  u64 total = constant + bias_factor * state.bias;
  for (const auto& [source, factor] : terms) {
    const std::optional<u64> value = state.value_in(source);
    if (!value) return std::nullopt;
    total += *value * factor;
  }
  for (const Nested& part : nested) {
    std::optional<u64> value = part.operand.evaluate(state);
    if (value && part.is_load) value = state.value_at(*value, part.width.bytes);
    if (!value) return std::nullopt;
    total += part.width.extend(*value) * part.factor;
  }
  return total;
}

std::optional<AddressFormula> address_before(const Routine& routine, size_t index) {
  const MemoryOperand& memory = *routine[index].memory;
  if (!memory.computable) return std::nullopt;
  const Sum& sum = memory.address;
  AddressFormula formula{static_cast<u64>(sum.displacement), sum.in_image ? 1U : 0U};
  if (sum.base != no_register) formula.terms.push_back({sum.base, 1});
  if (sum.index != no_register) formula.terms.push_back({sum.index, static_cast<u64>(sum.scale)});
  return formula;
}

std::optional<AddressFormula> address_after(const Routine& routine, size_t index,
                                            const RoutineAt& routine_at) {
  const Step& step = routine[index];
  const Sum& sum = step.memory->address;
  if (!step.memory->computable || (!step.changes(sum.base) && !step.changes(sum.index))) {
    return address_before(routine, index);
  }
  SymbolicMachine machine = run_lead_in(routine, index, routine_at);
  const Combination address = machine.value_of(sum);
  machine.run(step);
  return machine.express(address);
}

std::vector<KnownValue> constants_after(const Routine& routine, size_t index) {
  SymbolicMachine machine = run_lead_in(routine, index);
  machine.run(routine[index]);
  return machine.constants();
}

}  // namespace hotline::isa::x86
