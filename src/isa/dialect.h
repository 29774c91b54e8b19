#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/architecture.h"
#include "isa/instruction.h"

namespace hotline::isa {

// What differs between architectures. LLVM's C interface gives only an instruction's size and
// text, so control flow and addresses are read back from the text.
struct Dialect {
  const char* triple;
  // The extensions to decode. LLVM complains on the terminal of one that it does not know.
  std::string (*features)(int llvm_release);
  const char* backend;  // As in LLVMInitializeX86Disassembler.
  u32 smallest_instruction;
  // The instruction is only the start of the next one.
  bool (*is_prefix)(const Instruction& instruction);
  // Sets `flow`, `target` and `data` throughout consecutive instructions.
  void (*interpret)(std::span<Instruction> instructions);
};

Dialect x86_dialect(Architecture architecture);
Dialect arm64_dialect();
Dialect riscv64_dialect();

// "0x10", "#-0x10", "#16".
std::optional<i64> parse_displacement(std::string_view text);

std::string_view first_operand(const Instruction& instruction);
std::string_view last_operand(const Instruction& instruction);

// If the last operand is a displacement, makes it the target, counted from `origin`.
void take_target(Instruction& instruction, ElfAddress origin);

// Fixed-width instructions cannot hold an address, so one instruction puts its upper part in a
// register, and a later one adds the rest.
struct SplitAddress {
  // What the instruction puts in its first operand, if it is of the first kind.
  std::optional<ElfAddress> (*upper_part)(const Instruction& instruction);
  // What the instruction adds to the register `base`, if it is of the second kind.
  std::optional<i64> (*lower_part)(const Instruction& instruction, std::string_view base);
  // The instruction names the register in any way.
  bool (*mentions)(const Instruction& instruction, std::string_view base);
};

// Sets `data`, or a call's `target`, where one part follows the other with no way in between.
void join_split_addresses(std::span<Instruction> instructions, const SplitAddress& rules);

}  // namespace hotline::isa
