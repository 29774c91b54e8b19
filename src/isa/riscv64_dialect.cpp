#include <algorithm>
#include <array>

#include "base/string_tools.h"
#include "isa/dialect.h"

namespace hotline::isa {
namespace {

Flow riscv_flow(std::string_view mnemonic) {
  constexpr auto branches = std::to_array<std::string_view>(
      {"beq", "bne", "blt", "bge", "bltu", "bgeu", "beqz", "bnez", "blez", "bgez", "bltz", "bgtz"});
  if (mnemonic == "j" || mnemonic == "jr") return Flow::jump;
  if (mnemonic == "jal" || mnemonic == "jalr") return Flow::call;
  if (mnemonic == "ret" || mnemonic == "sret" || mnemonic == "mret") return Flow::ret;
  return std::ranges::find(branches, mnemonic) != branches.end() ? Flow::conditional_jump
                                                                 : Flow::onward;
}

std::optional<ElfAddress> riscv_upper_part(const Instruction& instruction) {
  if (instruction.mnemonic != "auipc") return std::nullopt;
  const std::optional<i64> pages = parse_displacement(last_operand(instruction));
  if (!pages) return std::nullopt;
  const i64 distance = static_cast<i32>(static_cast<u32>(*pages) << 12);
  return instruction.address + static_cast<u64>(distance);
}

// From "addi a0, BASE, 0x18", "ld a0, 0x18(BASE)", "jalr 0x18(BASE)" or "jalr BASE".
std::optional<i64> riscv_lower_part(const Instruction& instruction, std::string_view base) {
  const std::string_view last = last_operand(instruction);
  if (instruction.mnemonic == "addi") {
    const std::vector<std::string_view> parts = split(instruction.operands, ',');
    return parts.size() == 3 && parts[1] == base ? parse_displacement(last) : std::nullopt;
  }
  if (instruction.mnemonic.starts_with('j') && last == base) return 0;
  const size_t bracket = last.find('(');
  if (bracket == std::string_view::npos) return std::nullopt;
  if (last.substr(bracket + 1, last.size() - bracket - 2) != base) return std::nullopt;
  return parse_displacement(last.substr(0, bracket));
}

// Taking s10 for s1 too can only cost a name.
bool riscv_mentions(const Instruction& instruction, std::string_view base) {
  return instruction.operands.find(base) != std::string::npos;
}

void interpret_riscv(std::span<Instruction> instructions) {
  for (Instruction& instruction : instructions) {
    instruction.flow = riscv_flow(instruction.mnemonic);
    if (instruction.flow != Flow::onward) take_target(instruction, instruction.address);
  }
  join_split_addresses(instructions, {riscv_upper_part, riscv_lower_part, riscv_mentions});
}

// The RVA23 profile, which distributions build for, includes the older RV64GC.
std::string riscv_features(int llvm_release) {
  std::string features = "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh";
  if (llvm_release >= 15) features += ",+zicbom,+zicbop,+zicboz,+zihintpause";
  if (llvm_release >= 17) features += ",+h,+zawrs,+zcb";
  if (llvm_release >= 18) features += ",+zfa,+zicond,+zvbb";
  return features;
}

}  // namespace

Dialect riscv64_dialect() {
  return {.triple = "riscv64-linux-gnu",
          .features = riscv_features,
          .backend = "RISCV",
          .smallest_instruction = 2,
          .is_prefix = [](const Instruction&) { return false; },
          .interpret = interpret_riscv};
}

}  // namespace hotline::isa
