#include "unwind/frame_cursor.h"

namespace hotline::unwind {

FrameCursor::FrameCursor(const Abi& abi, const RegisterFile& registers, Bytes stack,
                         PackedArray<u64> kernel_chain, u64 address_mask, bool interrupted)
    : abi_(abi),
      registers_(registers),
      stack_{registers[abi.stack_pointer].value_or(0), stack},
      kernel_chain_(kernel_chain),
      address_mask_(address_mask),
      first_frame_pointer_(registers[abi.frame_pointer]),
      address_(registers[abi.program_counter].value_or(0)),
      interrupted_(interrupted),
      stack_floor_(stack_.start) {}

Step FrameCursor::step(const Rule& rule) {
  if (next_in_kernel_chain_) return step_in_kernel_chain(rule);

  const std::optional<u64> cfa = find_cfa(rule);
  lacks_cfa_ = !cfa;
  if (!cfa) return Step::stuck;
  const std::optional<u64> frame_pointer = registers_[abi_.frame_pointer];
  const Step result = step_in_copy(rule, *cfa);
  if (result != Step::past_copy || !rule.frame_record) return result;

  const u64 frame_record = *cfa + *rule.frame_record;
  if (frame_pointer == frame_record) next_in_kernel_chain_ = place_in_kernel_chain(frame_record);
  return next_in_kernel_chain_ ? step_in_kernel_chain(rule) : Step::past_copy;
}

bool FrameCursor::move_to(u64 return_address, u64 stack_pointer, std::optional<u64> frame_pointer) {
  if (stack_pointer < stack_floor_ || (stack_pointer == stack_floor_ && !interrupted_))
    return false;
  registers_.keep_only(0);
  registers_.set(abi_.program_counter, return_address);
  registers_.set(abi_.stack_pointer, stack_pointer);
  registers_.set(abi_.frame_pointer, frame_pointer);
  address_ = return_address;
  interrupted_ = false;
  stack_floor_ = stack_pointer;
  return true;
}

std::optional<u64> FrameCursor::find_cfa(const Rule& rule) const {
  if (!rule.cfa_expression.empty()) [[unlikely]] {
    return evaluate(rule.cfa_expression, {registers_, stack_, static_cast<u64>(abi_.word_size)});
  }
  if (const std::optional<u64> base = registers_[rule.cfa_register]) return *base + rule.cfa_offset;
  // The stack pointer was lost in JIT code, and this frame's own record gives it back.
  const std::optional<u64> frame_pointer = registers_[abi_.frame_pointer];
  if (frame_pointer && rule.frame_record) return *frame_pointer - *rule.frame_record;
  return std::nullopt;
}

// Returns the set of registers that it gave a value.
u64 FrameCursor::restore_computed(const Rule& rule, u64 cfa) {
  const RegisterFile callee = registers_;
  u64 restored = 0;
  for (const auto& [number, value] : rule.computed) {
    registers_.set(number,
                   evaluate(value, {callee, stack_, static_cast<u64>(abi_.word_size), cfa}));
    restored |= bit_of(number);
  }
  return restored;
}

Step FrameCursor::step_in_copy(const Rule& rule, u64 cfa) {
  u64 restored = rule.computed.empty() ? 0 : restore_computed(rule, cfa);
  for (const auto [number, offset] : rule.saved) {
    const u64 slot = cfa + offset;
    // In an epilogue, CFI still gives the slots of registers that have been popped already.
    const bool popped = interrupted_ && slot < stack_floor_ && number != rule.return_column;
    const bool unsaved =
        rule.may_lack_record && number == abi_.frame_pointer && registers_[number] != slot;
    if (!popped && !unsaved) registers_.set(number, stack_.read(slot, abi_.word_size));
    restored |= bit_of(number);
  }

  const bool by_frame_pointer = rule.kind == Rule::Kind::frame_pointer;
  if ((restored & bit_of(abi_.stack_pointer)) == 0) registers_.set(abi_.stack_pointer, cfa);
  const u64 stack_pointer = registers_[abi_.stack_pointer].value_or(cfa);
  // Every step must lead outwards, or a corrupt stack would repeat itself. Only a signal or a
  // runtime may change stacks, and only a function that has called nothing may have an empty frame.
  const bool outwards = stack_pointer > stack_floor_ || rule.switches_stacks ||
                        (interrupted_ && !rule.is_signal && stack_pointer == stack_floor_) ||
                        (rule.is_signal && stack_pointer < stack_.start);
  if (!outwards) return Step::stuck;

  const std::optional<u64> return_address = registers_[rule.return_column];
  if (!return_address) {
    return (restored & bit_of(rule.return_column)) != 0 ? Step::past_copy : Step::stuck;
  }

  u64 kept = by_frame_pointer ? bit_of(abi_.frame_pointer) : abi_.callee_saved;
  if (rule.is_signal) kept |= restored;
  // 32-bit code that realigns its stack has its CFA in a scratch register while it calls the thunk
  // that finds its data. A leaf that has saved nothing still holds whatever it has to preserve.
  if (abi_.word_size == 4 && interrupted_ && rule.saved.size() == 1) kept = ~u64{0};
  if (!(by_frame_pointer && abi_.link_register)) kept |= bit_of(abi_.stack_pointer);
  registers_.keep_only(kept);

  address_ = *return_address & address_mask_;
  registers_.set(abi_.program_counter, address_);
  interrupted_ = rule.is_signal;
  stack_floor_ = stack_pointer;
  return Step::moved;
}

// Retraces the kernel's walk through the copy, to see which of its entries came from the first
// frame record beyond it.
std::optional<size_t> FrameCursor::place_in_kernel_chain(u64 frame_record) const {
  const u64 word = abi_.word_size;
  std::optional<u64> record = first_frame_pointer_;
  for (size_t index = 0; record && index < kernel_chain_.size(); ++index) {
    if (record == frame_record) return index;
    const std::optional<u64> return_address = stack_.read(*record + word, word);
    if (!return_address || ((*return_address ^ kernel_chain_[index]) & address_mask_) != 0) break;
    record = stack_.read(*record, word);
  }
  return std::nullopt;
}

Step FrameCursor::step_in_kernel_chain(const Rule& rule) {
  size_t& next = *next_in_kernel_chain_;
  if ((!rule.frame_record && !rule.skips_caller) || next == kernel_chain_.size())
    return Step::past_copy;
  address_ = kernel_chain_[next++] & address_mask_;
  interrupted_ = false;
  return Step::moved;
}

}  // namespace hotline::unwind
