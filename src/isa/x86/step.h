#pragma once

// What an x86-64 instruction does to memory, to the general registers and to the flow of control.

#include <optional>

#include "base/address.h"
#include "base/bytes.h"

namespace hotline::isa::x86 {

// In the order of their encodings.
enum Register : u8 {
  // clang-format off
  rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, no_register
  // clang-format on
};
constexpr size_t register_count = no_register;

// base + index * scale + displacement: an address, or what simple arithmetic leaves in a register.
struct Sum {
  i64 displacement = 0;
  i32 scale = 0;
  Register base = no_register;
  Register index = no_register;
  // Relative to rip. The displacement is then an ElfAddress, which moves with its module.
  bool in_image = false;

  bool operator==(const Sum&) const = default;
};

struct MemoryOperand {
  Sum address;
  u8 size = 0;  // At most 64.
  bool reads = false;
  bool writes = false;
  // False where `address` does not tell: fs and gs, gathers, string instructions.
  bool computable = true;
  bool is_floating = false;  // It is used as one floating-point number.
};

// The low bytes of a value, and how they are widened again.
struct Width {
  u8 bytes = 8;
  bool is_signed = false;

  u64 extend(u64 value) const {
    const int spare = 64 - 8 * bytes;
    return is_signed ? static_cast<i64>(value << spare) >> spare : value << spare >> spare;
  }
  bool operator==(const Width&) const = default;
};

// Sets a register to less than a whole word, as 32-bit arithmetic and widening moves do.
struct Narrowing {
  Register target = no_register;
  std::optional<Sum> source;  // Or else the memory operand.
  Width width;
};

enum class Transfer : u8 { none, branch, jump, call, leave };

// `other` is any rarer way to move rsp by pushing or popping. `trap` ends the flow with no return.
enum class StackUse : u8 { none, push, pop, leave, ret, trap, other };

struct Step {
  ElfAddress address;
  // The stack traffic of push, pop, call and ret is left out, and so are prefetches.
  std::optional<MemoryOperand> memory;
  std::optional<Sum> result;  // The new value of `target`, from the old registers.
  std::optional<Narrowing> narrowing;
  std::optional<ElfAddress> destination;  // Of a direct transfer.
  u16 changed = 0;                        // A bit for each register. Calls follow the System V ABI.
  u8 length = 0;
  Register target = no_register;      // Set to `result`, or else loaded whole from memory.
  Register added_to = no_register;    // Gains a whole word from memory.
  Register multiplied = no_register;  // Set to a whole word from memory, times `multiplier`.
  i32 multiplier = 0;
  Register stored = no_register;       // Copied whole to memory.
  Register stored_part = no_register;  // The same, or only its low bytes.
  Transfer transfer = Transfer::none;
  std::optional<u8> condition;  // Of a branch on flags, as encoded.
  StackUse stack_use = StackUse::none;
  Register stacked = no_register;  // The one that is pushed or popped, if it is a general register.

  bool changes(Register which) const { return which != no_register && (changed >> which & 1) != 0; }
};

// The instruction that `code` starts with, if it is a valid one.
std::optional<Step> decode_step(Bytes code, ElfAddress address);

// Whether a branch on `condition` is taken with these rflags.
bool condition_holds(u8 condition, u64 flags);

}  // namespace hotline::isa::x86
