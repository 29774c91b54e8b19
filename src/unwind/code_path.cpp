#include "unwind/code_path.h"

#include <algorithm>

namespace hotline::unwind {
namespace {

namespace x86 = isa::x86;

constexpr i64 largest_inferred_frame = i64{1} << 30;

}  // namespace

SymbolicValue SymbolicValue::plus(i64 more) const {
  const bool fits = is_address() && std::max(more, offset) < largest_inferred_frame &&
                    std::min(more, offset) > -largest_inferred_frame;
  return fits ? SymbolicValue{base, offset + more} : SymbolicValue();
}

CodePath::CodePath(bool is_return) {
  for (size_t which = 0; which < registers_.size(); ++which) {
    registers_[which] = {static_cast<x86::Register>(which)};
  }
  if (is_return) stack_at_first_call_ = {x86::rsp};
}

SymbolicValue CodePath::load(SymbolicValue address) const {
  if (!address.is_address()) return {};
  for (const auto& [place, value] : stored_) {
    if (place == address) return value;
  }
  return {address.base, address.offset, true};
}

void CodePath::store(SymbolicValue address, SymbolicValue value) {
  if (!address.is_address()) return;
  std::erase_if(stored_, [&](const auto& entry) { return entry.first == address; });
  stored_.emplace_back(address, value);
}

SymbolicValue CodePath::value_of(x86::Register which) const {
  return which == x86::no_register ? SymbolicValue() : registers_[which];
}

SymbolicValue CodePath::value_of(const x86::Sum& sum) const {
  if (sum.index != x86::no_register || sum.in_image) return {};
  return sum.displacement == 0 ? value_of(sum.base) : value_of(sum.base).plus(sum.displacement);
}

void CodePath::pop(x86::Register into) {
  const SymbolicValue top = std::exchange(registers_[x86::rsp], registers_[x86::rsp].plus(8));
  if (into != x86::no_register) registers_[into] = load(top);
  has_left_frame_ = into == x86::rbx || into == x86::rbp || (into >= x86::r12 && into <= x86::r15);
}

void CodePath::run(const x86::Step& step) {
  SymbolicValue& stack = registers_[x86::rsp];
  if (step.changes(x86::rsp) || step.transfer == x86::Transfer::call) has_left_frame_ = false;
  if (step.stack_use == x86::StackUse::push) {
    store(stack.plus(-8), value_of(step.stacked));
    stack = stack.plus(-8);
  } else if (step.stack_use == x86::StackUse::pop) {
    pop(step.stacked);
  } else if (step.stack_use == x86::StackUse::leave) {
    stack = registers_[x86::rbp];
    pop(x86::rbp);
  } else {
    if (step.transfer == x86::Transfer::call && !stack_at_first_call_.is_address()) {
      stack_at_first_call_ = stack;
    }
    move_data(step);
  }
}

void CodePath::move_data(const x86::Step& step) {
  const SymbolicValue address =
      step.memory && step.memory->computable ? value_of(step.memory->address) : SymbolicValue();
  const SymbolicValue result = step.result ? value_of(*step.result) : load(address);
  // Stores into objects are of no interest, and would only make paths slow to copy.
  const bool is_on_stack = address.base == x86::rsp || address.base == x86::rbp;
  if (step.memory && step.memory->writes && is_on_stack) store(address, value_of(step.stored));
  for (size_t which = 0; which < registers_.size(); ++which) {
    if (step.changes(static_cast<x86::Register>(which))) registers_[which] = {};
  }
  if (step.target != x86::no_register) registers_[step.target] = result;
}

u16 CodePath::unchanged_registers() const {
  u16 bits = 0;
  for (size_t which = 0; which < registers_.size(); ++which) {
    if (registers_[which] == SymbolicValue{static_cast<x86::Register>(which)}) bits |= 1 << which;
  }
  return bits;
}

std::optional<Rule> CodePath::rule() const {
  const Abi& abi = *abi_of(Architecture::x86_64);
  const SymbolicValue top = registers_[x86::rsp];
  if (!top.is_address() || load(top) != SymbolicValue{top.base, top.offset, true})
    return std::nullopt;
  const auto cfa = static_cast<i32>(top.offset + 8);
  // After a call that never returns, the path runs on into the next function. Stacks are aligned to
  // 16 bytes at calls, so that function's `ret` gives a CFA that is out of step with the
  // first call, though not with any that it makes itself.
  const SymbolicValue call = stack_at_first_call_;
  if (has_left_function_ && call.base == top.base && (cfa - call.offset) % 16 != 0) return {};
  if (top.base == x86::rsp && top.offset < 0) return std::nullopt;

  Rule rule = entry_rule(abi);
  rule.is_inferred = true;
  rule.cfa_register = dwarf_numbers[top.base];
  rule.cfa_offset = cfa;
  for (size_t which = 0; which < registers_.size(); ++which) {
    const Register number = dwarf_numbers[which];
    const SymbolicValue value = registers_[which];
    if (!abi.preserves(number) || value == SymbolicValue{static_cast<x86::Register>(which)})
      continue;
    if (!value.is_loaded || value.base != top.base) {
      rule.computed.push_back({number, {}});
      continue;
    }
    const auto offset = static_cast<i32>(value.offset - cfa);
    rule.saved.push_back({number, offset});
    if (which == x86::rbp && top == SymbolicValue{x86::rbp, 8} && offset == -16)
      rule.frame_record = offset;
  }
  return rule;
}

std::optional<SymbolicRegisters> CodePath::ending() const {
  const Abi& abi = *abi_of(Architecture::x86_64);
  SymbolicRegisters ending;
  ending[x86::rsp] = stack_pointer();
  for (size_t which = 0; which < registers_.size(); ++which) {
    const SymbolicValue value = registers_[which];
    if (which == x86::rsp || !abi.preserves(dwarf_numbers[which])) continue;
    const bool is_saved = value.is_loaded && value.base == stack_pointer().base;
    if (is_saved && load({value.base, value.offset}) != value) return std::nullopt;
    if (is_saved || value == SymbolicValue{static_cast<x86::Register>(which)})
      ending[which] = value;
  }
  return ending;
}

void CodePath::end_with(const SymbolicRegisters& ending) {
  SymbolicRegisters after;
  std::ranges::transform(ending, after.begin(), [&](SymbolicValue value) {
    const SymbolicValue sum = value_of(x86::Sum{.displacement = value.offset, .base = value.base});
    return value.is_loaded ? load(sum) : sum;
  });
  registers_ = after;
}

}  // namespace hotline::unwind
