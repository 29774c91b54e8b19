#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/architecture.h"
#include "records/sample_record.h"

namespace hotline::unwind {

// A register, as DWARF numbers them.
using Register = u8;
constexpr Register register_limit = 33;

constexpr u64 bit_of(Register number) { return u64{1} << number; }

// All that differs between architectures. Nothing here depends on the machine that runs hotline.
struct Abi {
  Architecture architecture;
  i32 word_size;
  Register stack_pointer;
  Register frame_pointer;
  Register program_counter;
  // Where a call leaves its return address, if not on the stack. Then a frame record (the caller's
  // frame pointer, and the return address above it) may be anywhere in its frame, not at the top.
  std::optional<Register> link_register;
  u64 callee_saved;
  // Return addresses may carry a signature in their upper bits.
  bool signs_pointers;
  // The kernel's number for each register.
  std::span<const u8> sampled_as;

  // The code that a signal handler returns to, and how far above its stack pointer the kernel has
  // left each interrupted register. Empty where CFI always says so.
  std::string_view signal_return_code;
  std::span<const u16> signal_context;

  Register register_count() const { return static_cast<Register>(sampled_as.size()); }
  Register return_column() const { return link_register.value_or(program_counter); }
  bool preserves(Register number) const { return (callee_saved & bit_of(number)) != 0; }
};

// Null for one that hotline cannot unwind.
const Abi* abi_of(Architecture architecture);

// The ABI of a sampled thread, which may be a 32-bit one on a 64-bit machine.
const Abi* abi_of(Architecture machine, const records::Registers& registers);

}  // namespace hotline::unwind
