#include <fmt/format.h>

#include "base/string_tools.h"
#include "isa/dialect.h"

namespace hotline::isa {
namespace {

Flow arm64_flow(std::string_view mnemonic) {
  // With pointer authentication, "br", "blr" and "ret" gain endings such as "aa" and "abz".
  if (mnemonic == "b" || mnemonic == "br" || mnemonic.starts_with("bra")) return Flow::jump;
  if (mnemonic == "bl" || mnemonic.starts_with("blr")) return Flow::call;
  if (mnemonic.starts_with("ret") || mnemonic.starts_with("eret")) return Flow::ret;
  for (const std::string_view start : {"b.", "bc.", "cbz", "cbnz", "tbz", "tbnz"}) {
    if (mnemonic.starts_with(start)) return Flow::conditional_jump;
  }
  return Flow::onward;
}

// Rewrites the distance in "adrp x1, #4096", "adr x1, #12" or "ldr x1, #0x10" as an address.
void resolve_arm64_literal(Instruction& instruction) {
  constexpr u64 page_size = 4096;
  const std::string_view mnemonic = instruction.mnemonic;
  const bool is_page = mnemonic == "adrp";
  const bool is_literal_load =
      mnemonic.starts_with("ldr") && instruction.operands.find('[') == std::string::npos;
  if (!is_page && !is_literal_load && mnemonic != "adr") return;
  const std::optional<i64> distance = parse_displacement(last_operand(instruction));
  if (!distance) return;
  const u64 origin = align_down(instruction.address.value, is_page ? page_size : 1);
  const ElfAddress address(origin + static_cast<u64>(*distance));
  instruction.operands = fmt::format("{}, {:#x}", first_operand(instruction), address.value);
  if (!is_page) instruction.data = address;
}

std::optional<ElfAddress> arm64_page(const Instruction& instruction) {
  if (instruction.mnemonic != "adrp") return std::nullopt;
  const std::optional<u64> page = parse_hex(last_operand(instruction));
  return page ? std::optional(ElfAddress(*page)) : std::nullopt;
}

// From "add x0, BASE, #0x3a0", "ldr x0, [BASE, #0xf28]" or "ldr x0, [BASE]".
std::optional<i64> arm64_page_offset(const Instruction& instruction, std::string_view base) {
  const std::string_view operands = instruction.operands;
  if (instruction.mnemonic == "add") {
    const std::vector<std::string_view> parts = split(operands, ',');
    return parts.size() == 3 && parts[1] == base ? parse_displacement(parts[2]) : std::nullopt;
  }
  const size_t bracket = operands.find('[');
  if (bracket == std::string_view::npos || !operands.ends_with(']')) return std::nullopt;
  const std::vector<std::string_view> parts =
      split(operands.substr(bracket + 1, operands.size() - bracket - 2), ',');
  if (parts.empty() || parts[0] != base) return std::nullopt;
  return parts.size() == 1 ? 0 : parse_displacement(parts[1]);
}

// w1 is half of x1. Taking x10 for x1 too can only cost a name.
bool arm64_mentions(const Instruction& instruction, std::string_view base) {
  const std::string half = "w" + std::string(base.substr(1));
  return instruction.operands.find(base) != std::string::npos ||
         instruction.operands.find(half) != std::string::npos;
}

void interpret_arm64(std::span<Instruction> instructions) {
  for (Instruction& instruction : instructions) {
    instruction.flow = arm64_flow(instruction.mnemonic);
    if (instruction.flow == Flow::onward) {
      resolve_arm64_literal(instruction);
    } else {
      take_target(instruction, instruction.address);
    }
  }
  join_split_addresses(instructions, {arm64_page, arm64_page_offset, arm64_mentions});
}

std::string arm64_features(int llvm_release) {
  if (llvm_release >= 15) return "+all";
  return "+v9.3a,+aes,+sha2,+sha3,+sm4,+fp16fml,+f32mm,+f64mm,+ls64,+mte,+rand,+sme,+spe,+sve2-aes,"
         "+sve2-bitperm,+sve2-sha3,+sve2-sm4,+tme";
}

}  // namespace

Dialect arm64_dialect() {
  return {.triple = "aarch64-linux-gnu",
          .features = arm64_features,
          .backend = "AArch64",
          .smallest_instruction = 4,
          .is_prefix = [](const Instruction&) { return false; },
          .interpret = interpret_arm64};
}

}  // namespace hotline::isa
