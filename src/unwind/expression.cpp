#include "unwind/expression.h"

#include <algorithm>
#include <utility>

#include <dwarf.h>

namespace hotline::unwind {
namespace {

std::optional<u64> apply_binary(u8 code, u64 left, u64 right) {
  const auto signed_left = static_cast<i64>(left);
  const auto signed_right = static_cast<i64>(right);
  switch (code) {
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_div:
      if (right == 0) return std::nullopt;
      return signed_right == -1 ? 0 - left : static_cast<u64>(signed_left / signed_right);
    case DW_OP_mod:
      return right == 0 ? std::nullopt : std::optional(left % right);
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_shr:
      return right < 64 ? left >> right : 0;
    case DW_OP_shra:
      return signed_left >> std::min<u64>(right, 63);
    case DW_OP_eq:
      return left == right;
    case DW_OP_ne:
      return left != right;
    case DW_OP_lt:
      return signed_left < signed_right;
    case DW_OP_le:
      return signed_left <= signed_right;
    case DW_OP_gt:
      return signed_left > signed_right;
    case DW_OP_ge:
      return signed_left >= signed_right;
    default:
      return std::nullopt;
  }
}

// A stack machine whose first fault sticks, so that no single step has to check for one.
class Evaluator {
 public:
  Evaluator(const Expression& expression, const ExpressionInputs& inputs)
      : expression_(expression), inputs_(inputs) {}

  std::optional<u64> run() {
    for (size_t steps = 0; next_ < expression_.size() && !failed_; ++steps) {
      if (steps == max_expression_steps) return std::nullopt;
      execute(expression_[next_++]);
    }
    const u64 result = pop();
    if (failed_) return std::nullopt;
    return inputs_.word_size == sizeof(u64) ? result : static_cast<u32>(result);
  }

 private:
  void execute(const Operation& operation) {
    const u8 code = operation.code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return push(code - DW_OP_lit0);
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return push(operation.first);
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      return push_register(code - DW_OP_breg0, operation.first);
    }
    switch (code) {
      case DW_OP_nop:
        return;
      case DW_OP_bregx:
        return push_register(operation.first, operation.second);
      case DW_OP_call_frame_cfa:
        return push(inputs_.frame_address);
      case DW_OP_deref:
        return push_memory(inputs_.word_size);
      case DW_OP_deref_size:
        return push_memory(operation.first);
      case DW_OP_dup:
        return push_copy(0);
      case DW_OP_over:
        return push_copy(1);
      case DW_OP_pick:
        return push_copy(operation.first);
      case DW_OP_drop:
        return static_cast<void>(pop());
      case DW_OP_swap:
        return sink_top(2);
      case DW_OP_rot:
        return sink_top(3);
      case DW_OP_plus_uconst:
        return push(pop() + operation.first);
      case DW_OP_neg:
        return push(0 - pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_abs:
        return push_magnitude(pop());
      case DW_OP_skip:
        return jump_if(true, operation);
      case DW_OP_bra:
        return jump_if(pop() != 0, operation);
      default: {
        const u64 right = pop();
        return push(apply_binary(code, pop(), right));
      }
    }
  }

  void push(std::optional<u64> value) {
    failed_ = failed_ || !value || depth_ == values_.size();
    if (!failed_) values_[depth_++] = *value;
  }

  u64 pop() {
    failed_ = failed_ || depth_ == 0;
    return failed_ ? 0 : values_[--depth_];
  }

  void push_register(u64 number, u64 offset) {
    push(inputs_.registers[number]);
    push(pop() + offset);
  }

  void push_memory(u64 size) {
    push(size <= inputs_.word_size ? inputs_.stack.read(pop(), size) : std::nullopt);
  }

  void push_copy(u64 below_top) {
    push(below_top < depth_ ? std::optional(values_[depth_ - 1 - below_top]) : std::nullopt);
  }

  void push_magnitude(u64 value) { push(static_cast<i64>(value) < 0 ? 0 - value : value); }

  // Moves the top value beneath the others of the top `count`.
  void sink_top(size_t count) {
    failed_ = failed_ || depth_ < count;
    if (failed_) return;
    u64* end = values_.data() + depth_;
    std::rotate(end - count, end - 1, end);
  }

  void jump_if(bool taken, const Operation& jump) {
    if (!taken) return;
    constexpr u64 jump_size = 3;
    const auto target = static_cast<i64>(jump.position + jump_size) + static_cast<i16>(jump.first);
    // Operations that libdw adds have position -1, and hotline's own come after all others.
    const auto reached = [&](const Operation& other) {
      return static_cast<i64>(other.position) >= target;
    };
    next_ = std::ranges::find_if(expression_, reached) - expression_.begin();
  }

  const Expression& expression_;
  const ExpressionInputs& inputs_;
  std::array<u64, 64> values_{};
  size_t depth_ = 0;
  size_t next_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<u64> evaluate(const Expression& expression, const ExpressionInputs& inputs) {
  return Evaluator(expression, inputs).run();
}

}  // namespace hotline::unwind
