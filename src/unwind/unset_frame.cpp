#include "unwind/unset_frame.h"

#include "isa/x86/step.h"

namespace hotline::unwind {
namespace {

namespace x86 = isa::x86;

// Follows the top of the stack. To drop its arguments, V8 pops the return address into rcx, and
// pushes it again.
class StackTop {
 public:
  // The rule if the return address is on top now.
  std::optional<Rule> rule() const { return holds_rcx_ ? by_rcx_ : rule_for_slot(); }

  void follow(const x86::Step& step) {
    const bool is_push = step.stack_use == x86::StackUse::push;
    const bool is_pop = step.stack_use == x86::StackUse::pop;
    if (step.changes(x86::rcx)) by_rcx_ = is_pop ? rule() : std::nullopt;
    if (!is_push && !is_pop && !step.changes(x86::rsp)) return;
    holds_rcx_ = is_push && step.stacked == x86::rcx;
    const bool is_addition = step.target == x86::rsp && step.result &&
                             step.result->base == x86::rsp &&
                             step.result->index == x86::no_register;
    is_lost_ |= !is_pop && !is_addition;
    if (!is_lost_) height_ += is_pop ? 8 : step.result->displacement;
  }

  // The frame pointer has just been pushed, and is still the same.
  void skip_word() { height_ += 8; }

 private:
  static Rule rule_for_rcx() {
    return {.kind = Rule::Kind::exact, .return_column = 2, .cfa_register = abi().stack_pointer};
  }
  static const Abi& abi() { return *abi_of(Architecture::x86_64); }

  std::optional<Rule> rule_for_slot() const {
    constexpr i64 largest_frame = 1 << 16;
    if (is_lost_ || height_ < 0 || height_ > largest_frame) return std::nullopt;
    Rule rule = entry_rule(abi());
    rule.cfa_offset += height_;
    return rule;
  }

  i64 height_ = 0;  // Above the sampled stack pointer.
  bool is_lost_ = false;
  bool holds_rcx_ = false;
  std::optional<Rule> by_rcx_ = rule_for_rcx();
};

// A branch back to another function, such as one of the runtime's, is no loop.
bool closes_a_loop(const x86::Step& step, const binary::Module& module) {
  return step.transfer == x86::Transfer::branch && step.destination &&
         *step.destination < step.address &&
         module.function_at(*step.destination) == module.function_at(step.address);
}

// A compiled function that is in a loop, or uses its frame, has one. An interpreter's stubs use
// their caller's.
bool shows_a_frame(const x86::Step& step, const binary::Module& module) {
  if (step.changes(x86::rbp) || step.transfer == x86::Transfer::call) return true;
  return module.kind() == binary::ModuleKind::jit &&
         ((step.memory && step.memory->address.base == x86::rbp) || closes_a_loop(step, module));
}

}  // namespace

std::optional<Rule> rule_for_unset_frame(const binary::Module& module, ElfAddress next) {
  constexpr int most_steps = 200;
  constexpr u64 longest_instruction = 15;
  const bool is_compiled = module.kind() == binary::ModuleKind::jit;
  if (is_compiled && module.function_at(next) == nullptr) return std::nullopt;
  StackTop top;
  for (int steps = 0; steps < most_steps; ++steps) {
    const Lookup<ByteBuffer> code = module.read_code(next, longest_instruction);
    const std::optional<x86::Step> step = code ? x86::decode_step(*code, next) : std::nullopt;
    if (!step || step->stack_use == x86::StackUse::trap) break;
    if (steps == 0 && step->target == x86::rbp && step->result == x86::Sum{.base = x86::rsp}) {
      top.skip_word();
      return top.rule();
    }
    const bool is_jump = step->transfer == x86::Transfer::jump;
    const bool is_switch = step->memory && step->memory->address.index != x86::no_register;
    if ((step->stack_use == x86::StackUse::push && step->stacked == x86::rbp) ||
        step->transfer == x86::Transfer::leave || (is_jump && !step->destination && !is_switch)) {
      return top.rule();
    }
    if (shows_a_frame(*step, module) || (is_jump && !step->destination)) break;
    top.follow(*step);
    next = is_jump ? *step->destination : next + step->length;
  }
  return std::nullopt;
}

}  // namespace hotline::unwind
