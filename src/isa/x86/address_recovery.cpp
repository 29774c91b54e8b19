// A load may overwrite the register that held its address:
//
//   lea  8(%rbx),%rax
//   mov  (%rax),%rax      <- afterwards rax is the data, but the address is still rbx + 8
//
// So the straight code that leads to the access is run on symbols. Each register starts as an
// unknown of its own, simple arithmetic gives linear combinations of unknowns, and anything else
// gives a new unknown. The address is one such combination, and the task is to write it in terms of
// what the registers hold at the end, which is elimination on a triangular system.

#include "isa/x86/address_recovery.h"

#include <algorithm>
#include <array>
#include <map>

namespace hotline::isa::x86 {
namespace {

constexpr size_t longest_lead_in = 12;

// Unknowns are numbered in the order in which they arise, after these two, which are known.
constexpr size_t unit_symbol = 0;
constexpr size_t bias_symbol = 1;

// The nonzero factor of each symbol.
using Combination = std::map<size_t, u64>;

void add_multiple(Combination& total, const Combination& part, u64 factor) {
  for (const auto& [symbol, weight] : part) {
    total[symbol] += weight * factor;
    if (total[symbol] == 0) total.erase(symbol);
  }
}

class SymbolicRegisters {
 public:
  SymbolicRegisters() {
    for (Combination& value : values_) value = new_unknown();
  }

  Combination value_of(const Sum& sum) const {
    Combination value;
    add_multiple(value, {{unit_symbol, 1}}, sum.displacement);
    if (sum.in_image) value[bias_symbol] = 1;
    if (sum.base != no_register) add_multiple(value, values_[sum.base], 1);
    if (sum.index != no_register) add_multiple(value, values_[sum.index], sum.scale);
    return value;
  }

  void run(const Step& step) {
    const Combination result = step.result ? value_of(*step.result) : Combination{};
    for (u8 which = 0; which < register_count; ++which) {
      if (step.changes(Register{which})) values_[which] = new_unknown();
    }
    if (step.result) values_[step.target] = result;
  }

  std::optional<AddressFormula> express(Combination rest) const {
    AddressFormula formula;
    while (!rest.empty() && rest.rbegin()->first > bias_symbol) {
      const size_t newest = rest.rbegin()->first;
      const u64 wanted = rest.rbegin()->second;
      const auto* const holder = std::ranges::find_if(values_, [&](const Combination& value) {
        return !value.empty() && value.rbegin()->first == newest &&
               wanted % value.rbegin()->second == 0;
      });
      if (holder == values_.end()) return std::nullopt;
      const u64 factor = wanted / holder->rbegin()->second;
      formula.terms.push_back({static_cast<Register>(holder - values_.begin()), factor});
      add_multiple(rest, *holder, -factor);
    }
    formula.constant = rest[unit_symbol];
    formula.bias_factor = rest[bias_symbol];
    return formula;
  }

  std::vector<KnownValue> constants() const {
    std::vector<KnownValue> known;
    for (u8 which = 0; which < register_count; ++which) {
      const Combination& value = values_[which];
      if (value.size() != value.count(unit_symbol)) continue;
      known.push_back({Register{which}, value.empty() ? 0 : value.at(unit_symbol)});
    }
    return known;
  }

 private:
  Combination new_unknown() { return {{++last_symbol_, 1}}; }

  std::array<Combination, register_count> values_;
  size_t last_symbol_ = bias_symbol;
};

// Runs the steps that must have come before this one.
SymbolicRegisters run_lead_in(const Routine& routine, size_t index) {
  std::vector<size_t> path;
  while (path.size() < longest_lead_in && index != 0) {
    const std::vector<size_t> before = routine.flow().predecessors(index);
    if (before.size() != 1) break;
    index = before.front();
    path.push_back(index);
  }
  SymbolicRegisters registers;
  for (auto step = path.rbegin(); step != path.rend(); ++step) registers.run(routine[*step]);
  return registers;
}

}  // namespace

std::optional<AddressFormula> address_before(const Routine& routine, size_t index) {
  const MemoryOperand& memory = *routine[index].memory;
  if (!memory.computable) return std::nullopt;
  const Sum& sum = memory.address;
  AddressFormula formula{static_cast<u64>(sum.displacement), sum.in_image ? 1U : 0U};
  if (sum.base != no_register) formula.terms.push_back({sum.base, 1});
  if (sum.index != no_register) formula.terms.push_back({sum.index, static_cast<u64>(sum.scale)});
  return formula;
}

std::optional<AddressFormula> address_after(const Routine& routine, size_t index) {
  const Step& step = routine[index];
  const Sum& sum = step.memory->address;
  if (!step.memory->computable || (!step.changes(sum.base) && !step.changes(sum.index))) {
    return address_before(routine, index);
  }
  SymbolicRegisters registers = run_lead_in(routine, index);
  const Combination address = registers.value_of(sum);
  registers.run(step);
  return registers.express(address);
}

std::vector<KnownValue> constants_after(const Routine& routine, size_t index) {
  SymbolicRegisters registers = run_lead_in(routine, index);
  registers.run(routine[index]);
  return registers.constants();
}

}  // namespace hotline::isa::x86
