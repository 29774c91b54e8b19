#pragma once

#include <array>
#include <vector>

#include "isa/x86/address_recovery.h"
#include "isa/x86/combination.h"

namespace hotline::isa::x86 {

// Runs straight code on symbols. Each register starts as an unknown of its own, simple arithmetic
// gives combinations of unknowns, and anything else gives a new unknown.
class SymbolicMachine {
 public:
  // With `routine_at`, it follows calls into functions that have no branches, as accessors in
  // unoptimised code are.
  explicit SymbolicMachine(RoutineAt routine_at = {});

  void run(const Step& step, int depth = 0);

  Combination value_of(const Sum& sum) const;
  // In terms of what registers hold now, and failing that, of what memory does.
  std::optional<AddressFormula> express(Combination value, int depth = 0) const;
  std::vector<KnownValue> constants() const;

 private:
  // Memory whose content is known.
  struct Cell {
    Combination address;
    u8 size = 0;
    Combination value;
  };
  // An unknown that is the low bytes of a combination.
  struct Narrowed {
    u64 symbol = 0;
    Combination operand;
    Width width;
  };

  Combination new_unknown();
  Combination narrow(const Combination& value, Width width);
  Combination load(const Combination& address, u8 size);
  void store(const Combination& address, u8 size, const std::optional<Combination>& value);
  void push(const Combination& value);
  Combination pop();
  bool run_callee(const Step& call, int depth);
  void move_data(const Step& step);
  bool express_newest(Combination& rest, AddressFormula& formula, int depth) const;

  RoutineAt routine_at_;
  std::array<Combination, register_count> values_;
  std::vector<Cell> cells_;
  std::vector<Narrowed> narrowed_;
  u64 last_symbol_ = 0;
};

}  // namespace hotline::isa::x86
