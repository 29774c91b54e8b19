#pragma once

#include "unwind/rule.h"

namespace hotline::unwind {

enum class Step {
  moved,
  past_copy,  // The return address is in a part of the stack that was not copied.
  stuck,      // The rule needs what is not known, or does not lead outwards.
};

// A position in one sample's stack, which rules move from callee to caller.
//
// Beyond the stack copy there is still the chain that the kernel made by following frame pointers
// in the live stack. It silently leaves out the caller of each function that keeps none, so the
// cursor joins it only at the very frame record where the copy ends, and stays on it only as long
// as each rule shows a frame record.
class FrameCursor {
 public:
  // `kernel_chain` holds the return addresses that the kernel found, without the sampled address.
  // `address_mask` clears the signature from a return address.
  FrameCursor(const Abi& abi, const RegisterFile& registers, Bytes stack,
              PackedArray<u64> kernel_chain, u64 address_mask, bool interrupted);

  u64 address() const { return address_; }
  // The address is where the thread stopped, not where a call returns to.
  bool interrupted() const { return interrupted_; }

  // Null once the copy is left behind.
  const RegisterFile* registers() const { return next_in_kernel_chain_ ? nullptr : &registers_; }

  const StackCopy& stack() const { return stack_; }

  // To a caller that was found without a rule. False unless it is further out.
  bool move_to(u64 return_address, u64 stack_pointer, std::optional<u64> frame_pointer);

  // `rule` is for the code at address(). The cursor is of no more use unless it has moved.
  Step step(const Rule& rule);

  // Whether that step failed, and changed nothing, since the frame pointer was never known.
  bool lacks_frame_pointer_for(const Rule& rule) const {
    return lacks_cfa_ && !first_frame_pointer_ && rule.cfa_register == abi_.frame_pointer &&
           rule.cfa_expression.empty() && registers_[abi_.stack_pointer];
  }
  // The CFA is `depth` above the stack pointer.
  void place_frame_pointer(const Rule& rule, u64 depth) {
    registers_.set(abi_.frame_pointer, *registers_[abi_.stack_pointer] + depth - rule.cfa_offset);
  }

 private:
  Step step_in_copy(const Rule& rule, u64 cfa);
  Step step_in_kernel_chain(const Rule& rule);
  std::optional<u64> find_cfa(const Rule& rule) const;
  u64 restore_computed(const Rule& rule, u64 cfa);
  std::optional<size_t> place_in_kernel_chain(u64 frame_record) const;

  const Abi& abi_;
  RegisterFile registers_;
  StackCopy stack_;
  PackedArray<u64> kernel_chain_;
  u64 address_mask_;
  std::optional<u64> first_frame_pointer_;

  u64 address_;
  bool interrupted_;
  bool lacks_cfa_ = false;
  u64 stack_floor_;  // The stack pointer, or if that is lost, an address that is not above it.
  std::optional<size_t> next_in_kernel_chain_;  // Set once the copy is left behind.
};

}  // namespace hotline::unwind
