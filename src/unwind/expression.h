#pragma once

#include <compare>
#include <vector>

#include "unwind/thread_state.h"

namespace hotline::unwind {

// One step of a DWARF expression, as libdw decodes it.
struct Operation {
  u8 code = 0;  // DW_OP_*
  u64 first = 0;
  u64 second = 0;
  u64 position = 0;  // In the encoded expression. Jumps go by it.

  auto operator<=>(const Operation&) const = default;
};

using Expression = std::vector<Operation>;

// Evaluation gives up after so many steps, since an expression may loop.
constexpr size_t max_expression_steps = 256;

struct ExpressionInputs {
  const RegisterFile& registers;
  const StackCopy& stack;
  u64 word_size;
  std::optional<u64> frame_address;  // The CFA, unless that is what is being computed.
};

// What the expression leaves on top of its stack. Nothing if it is malformed, or needs a register
// or memory that the sample lacks.
std::optional<u64> evaluate(const Expression& expression, const ExpressionInputs& inputs);

}  // namespace hotline::unwind
