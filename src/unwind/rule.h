#pragma once

// A rule turns the registers at one instruction into those of the function's caller.
//
// It first finds the CFA (canonical frame address), which is the stack pointer as it was before the
// call, and then each saved register from that. After `push %rbp; push %rbx; sub $8,%rsp`:
//
//   CFA = rsp + 32 ─►  │ the caller's frame │
//   CFA - 8            │ return address     │
//   CFA - 16           │ the caller's rbp   │
//   CFA - 24           │ the caller's rbx   │
//   rsp            ─►  │ locals             │
//
// Nearly all rules are that plain, and a program has only a few hundred different ones. Under one
// in a thousand (PLT stubs, signal returns, realigned stacks) needs DWARF expressions.

#include <compare>
#include <vector>

#include "unwind/expression.h"

namespace hotline::unwind {

struct SavedRegister {
  Register number = 0;
  i32 offset = 0;  // From the CFA.

  auto operator<=>(const SavedRegister&) const = default;
};

struct ComputedRegister {
  Register number = 0;
  Expression value;

  auto operator<=>(const ComputedRegister&) const = default;
};

struct Rule {
  enum class Kind : u8 {
    unknown,        // Nothing is known of the code.
    undescribed,    // Its file is at hand, and does not say how to unwind it.
    outermost,      // Nothing called it.
    exact,          // The members below are all that there is to know.
    frame_pointer,  // They describe only a frame record: other registers are lost.
  };

  Kind kind = Kind::unknown;
  // It was read from instructions, not from a table, so its caller must follow a call.
  bool is_inferred = false;
  // The return address that leads here was not pushed by a call: it is where a fiber ends.
  bool is_planted = false;
  // The frame record may be on another stack than the stack pointer.
  bool switches_stacks = false;
  // It has no frame record and leaves the frame pointer alone, so following that skips its caller.
  bool skips_caller = false;
  // The frame record may not have been made yet. It has if the frame pointer points to it.
  bool may_lack_record = false;
  // The "caller" is code that a signal interrupted.
  bool is_signal = false;
  Register return_column = 0;
  Register cfa_register = 0;
  i32 cfa_offset = 0;
  // Where, from the CFA, the frame record is that the frame pointer points to, if there is one.
  std::optional<i32> frame_record;
  std::vector<SavedRegister> saved;

  Expression cfa_expression;  // If not empty, it stands for cfa_register and cfa_offset.
  std::vector<ComputedRegister> computed;

  auto operator<=>(const Rule&) const = default;
};

// For the first instruction of a function, and for stubs that never touch the stack.
Rule entry_rule(const Abi& abi);
Rule frame_pointer_rule(const Abi& abi);
inline Rule planted_rule() { return {.kind = Rule::Kind::outermost, .is_planted = true}; }
// For a frame of `size` bytes below its return address, whose first word may be a frame record's.
Rule fixed_size_rule(const Abi& abi, i32 size);
// For the code that a signal handler returns to. Unknown where the ABI table does not describe it.
Rule signal_rule(const Abi& abi);

}  // namespace hotline::unwind
