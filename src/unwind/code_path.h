#pragma once

// A function must undo its frame before it returns, so the instructions on the way say where the
// return address is. They are run on symbols rather than numbers:
//
//                     rsp        rbx
//   sampled here      rsp        rbx
//   add $24,%rsp      rsp + 24
//   pop %rbx          rsp + 32   [rsp + 24]
//   ret               so the CFA is rsp + 40, and rbx is saved at CFA - 16

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "isa/x86/step.h"
#include "unwind/rule.h"

namespace hotline::unwind {

constexpr std::array<Register, isa::x86::register_count> dwarf_numbers{
    0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

// What a register held when the thread was sampled, plus an offset; or the word at that address.
struct SymbolicValue {
  isa::x86::Register base = isa::x86::no_register;  // None if it is not known.
  i64 offset = 0;
  bool is_loaded = false;

  bool is_address() const { return base != isa::x86::no_register && !is_loaded; }
  SymbolicValue plus(i64 more) const;
  auto operator<=>(const SymbolicValue&) const = default;
};

using SymbolicRegisters = std::array<SymbolicValue, isa::x86::register_count>;

// One way through x86-64 code, from where a thread was sampled.
class CodePath {
 public:
  // With `is_return`, it starts just after a call.
  explicit CodePath(bool is_return);

  void run(const isa::x86::Step& step);
  // Does all at once what another path did from here on, as its `ending()` gave it.
  void end_with(const SymbolicRegisters& ending);
  // From here on, a return counts only if it keeps the stack aligned.
  void leave_function() { has_left_function_ = true; }

  SymbolicValue stack_pointer() const { return registers_[isa::x86::rsp]; }
  SymbolicValue value_of(isa::x86::Register which) const;
  SymbolicValue load(SymbolicValue address) const;
  // Whether the last thing that it did to the stack was to restore a register for its caller.
  bool has_left_frame() const { return has_left_frame_; }
  // A bit for each register that holds what it did at the start.
  u16 unchanged_registers() const;

  // These two are for a path that has come to a `ret` or a tail call.
  std::optional<Rule> rule() const;
  // The registers that make up the rule. Nothing if the path wrote to where they were saved.
  std::optional<SymbolicRegisters> ending() const;

 private:
  void store(SymbolicValue address, SymbolicValue value);
  SymbolicValue value_of(const isa::x86::Sum& sum) const;
  void pop(isa::x86::Register into);
  void move_data(const isa::x86::Step& step);

  SymbolicRegisters registers_;
  // Addresses and what they were given.
  std::vector<std::pair<SymbolicValue, SymbolicValue>> stored_;
  SymbolicValue stack_at_first_call_;
  bool has_left_function_ = false;
  bool has_left_frame_ = false;
};

}  // namespace hotline::unwind
