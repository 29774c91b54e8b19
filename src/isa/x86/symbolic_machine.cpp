#include "isa/x86/symbolic_machine.h"

#include <algorithm>

namespace hotline::isa::x86 {
namespace {

// Unknowns are numbered in the order in which they arise, after the module's bias, which is known.
constexpr u64 bias_symbol = 0;
constexpr int deepest_call = 10;
constexpr int deepest_formula = 6;
constexpr size_t longest_callee = 64;

constexpr u64 first_symbol_in(Register which) { return bias_symbol + 1 + which; }

bool is_in_frame(const Combination& address) {
  return address.factors.size() == 1 && (address.factors.contains(first_symbol_in(rsp)) ||
                                         address.factors.contains(first_symbol_in(rbp)));
}

// How many times `holder` must be taken from `value` for its newest unknown to go.
std::optional<u64> multiple_that_cancels(const Combination& value, const Combination& holder) {
  if (holder.factors.empty()) return std::nullopt;
  const auto [symbol, wanted] = *value.factors.rbegin();
  const auto [held_symbol, held] = *holder.factors.rbegin();
  if (held_symbol != symbol) return std::nullopt;
  if (held == ~u64{0}) return -wanted;
  const auto [dividend, divisor] = std::pair(static_cast<i64>(wanted), static_cast<i64>(held));
  return dividend % divisor == 0 ? std::optional<u64>(dividend / divisor) : std::nullopt;
}

// Up to its return. Empty if there is a choice on the way, or the way is long.
std::vector<const Step*> only_path_through(const Routine& routine) {
  std::vector<const Step*> path;
  for (size_t next = 0; next < routine.size() && path.size() < longest_callee;) {
    const Step& step = *path.emplace_back(&routine[next++]);
    if (step.stack_use == StackUse::ret) return path;
    if (step.transfer == Transfer::jump && step.destination) {
      next = routine.flow().starting_at(*step.destination).value_or(routine.size());
    } else if (step.transfer != Transfer::none && step.transfer != Transfer::call) {
      break;
    }
  }
  return {};
}

}  // namespace

SymbolicMachine::SymbolicMachine(RoutineAt routine_at) : routine_at_(std::move(routine_at)) {
  for (Combination& value : values_) value = new_unknown();
}

Combination SymbolicMachine::new_unknown() { return Combination::of_symbol(++last_symbol_); }

Combination SymbolicMachine::value_of(const Sum& sum) const {
  Combination value{static_cast<u64>(sum.displacement)};
  if (sum.in_image) value.factors[bias_symbol] = 1;
  if (sum.base != no_register) value.add(values_[sum.base]);
  if (sum.index != no_register) value.add(values_[sum.index], static_cast<u64>(sum.scale));
  return value;
}

Combination SymbolicMachine::narrow(const Combination& value, Width width) {
  if (width.bytes == 8) return value;
  if (value.factors.empty()) return {width.extend(value.constant)};
  for (const Narrowed& known : narrowed_) {
    Combination result = Combination::of_symbol(known.symbol);
    if (known.width == width && (known.operand == value || result == value)) return result;
  }
  narrowed_.push_back({last_symbol_ + 1, value, width});
  return new_unknown();
}

Combination SymbolicMachine::load(const Combination& address, u8 size) {
  for (const Cell& cell : cells_) {
    if (cell.address == address && cell.size == size) return cell.value;
  }
  return cells_.emplace_back(Cell{address, size, narrow(new_unknown(), {size})}).value;
}

// The few instructions of a lead-in are taken not to reach their own frame through a pointer.
void SymbolicMachine::store(const Combination& address, u8 size,
                            const std::optional<Combination>& value) {
  std::erase_if(cells_, [&](const Cell& cell) {
    if (cell.address.factors != address.factors) {
      return !is_in_frame(cell.address) && !is_in_frame(address);
    }
    return cell.address.constant - address.constant < size ||
           address.constant - cell.address.constant < cell.size;
  });
  if (value) cells_.push_back({address, size, narrow(*value, {size})});
}

void SymbolicMachine::push(const Combination& value) {
  const Combination top = values_[rsp].plus(-8);
  store(top, 8, value);
  values_[rsp] = top;
}

Combination SymbolicMachine::pop() {
  return load(std::exchange(values_[rsp], values_[rsp].plus(8)), 8);
}

bool SymbolicMachine::run_callee(const Step& call, int depth) {
  if (!routine_at_ || !call.destination || depth == deepest_call) return false;
  const std::shared_ptr<const Routine> callee = routine_at_(*call.destination);
  if (!callee) return false;
  const std::vector<const Step*> path = only_path_through(*callee);
  if (path.empty()) return false;

  const Combination stack = values_[rsp];
  push(new_unknown());
  for (const Step* step : std::span(path).first(path.size() - 1)) run(*step, depth + 1);
  values_[rsp] = stack;
  std::erase_if(cells_, [&](const Cell& cell) {
    return cell.address.factors == stack.factors &&
           static_cast<i64>(cell.address.constant - stack.constant) < 0;
  });
  return true;
}

void SymbolicMachine::run(const Step& step, int depth) {
  if (step.transfer == Transfer::call) {
    if (run_callee(step, depth)) return;
    cells_.clear();
  }
  if (step.stack_use == StackUse::push) {
    push(step.stacked != no_register ? values_[step.stacked] : new_unknown());
  } else if (step.stack_use == StackUse::leave) {
    values_[rsp] = values_[rbp];
    values_[rbp] = pop();
  } else if (step.stack_use == StackUse::pop && step.stacked != no_register) {
    values_[step.stacked] = pop();
  } else {
    move_data(step);
  }
}

void SymbolicMachine::move_data(const Step& step) {
  const std::optional<MemoryOperand>& memory = step.memory;
  const Combination address =
      memory && memory->computable ? value_of(memory->address) : new_unknown();
  Register target = step.target;
  Combination result;
  if (step.narrowing) {
    const auto& [narrowed, source, width] = *step.narrowing;
    target = narrowed;
    result = narrow(source ? value_of(*source) : load(address, width.bytes), width);
  } else if (step.added_to != no_register) {
    target = step.added_to;
    result = load(address, 8).add(values_[target]);
  } else if (step.multiplied != no_register) {
    target = step.multiplied;
    result.add(load(address, 8), static_cast<u64>(step.multiplier));
  } else if (target != no_register) {
    result = step.result ? value_of(*step.result) : load(address, 8);
  }
  if (memory && memory->writes) {
    const bool is_known = step.stored_part != no_register;
    store(address, memory->size,
          is_known ? std::optional(values_[step.stored_part]) : std::nullopt);
  }
  for (u8 which = 0; which < register_count; ++which) {
    if (step.changes(Register{which})) values_[which] = new_unknown();
  }
  if (target != no_register) values_[target] = result;
}

bool SymbolicMachine::express_newest(Combination& rest, AddressFormula& formula, int depth) const {
  for (u8 which = 0; which < register_count; ++which) {
    if (const std::optional<u64> factor = multiple_that_cancels(rest, values_[which])) {
      formula.terms.push_back({Register{which}, *factor});
      rest.add(values_[which], -*factor);
      return true;
    }
  }
  const auto nest = [&](const Combination& held, const Combination& operand, Width width,
                        bool is_load) {
    const std::optional<u64> factor = multiple_that_cancels(rest, held);
    std::optional<AddressFormula> inner = factor ? express(operand, depth + 1) : std::nullopt;
    if (!inner) return false;
    formula.nested.push_back({*std::move(inner), width, is_load, *factor});
    rest.add(held, -*factor);
    return true;
  };
  const auto by_narrowing = [&](const Narrowed& known) {
    return nest(Combination::of_symbol(known.symbol), known.operand, known.width, false);
  };
  const auto by_loading = [&](const Cell& cell) {
    return nest(cell.value, cell.address, {cell.size}, true);
  };
  return std::ranges::any_of(narrowed_, by_narrowing) || std::ranges::any_of(cells_, by_loading);
}

// This is elimination on a triangular system.
std::optional<AddressFormula> SymbolicMachine::express(Combination value, int depth) const {
  if (depth == deepest_formula) return std::nullopt;
  AddressFormula formula;
  while (!value.factors.empty() && value.factors.rbegin()->first != bias_symbol) {
    if (!express_newest(value, formula, depth)) return std::nullopt;
  }
  formula.constant = value.constant;
  formula.bias_factor = value.factors[bias_symbol];
  return formula;
}

std::vector<KnownValue> SymbolicMachine::constants() const {
  std::vector<KnownValue> known;
  for (u8 which = 0; which < register_count; ++which) {
    if (values_[which].factors.empty()) known.push_back({Register{which}, values_[which].constant});
  }
  return known;
}

}  // namespace hotline::isa::x86
