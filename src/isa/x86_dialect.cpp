#include <algorithm>
#include <array>

#include "isa/dialect.h"

namespace hotline::isa {
namespace {

// The mnemonic proper, after any prefixes.
std::string_view x86_operation(const Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  return mnemonic.substr(mnemonic.rfind(' ') + 1);
}

bool is_x86_prefix(const Instruction& instruction) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"lock", "rep", "repne", "xacquire", "xrelease", "notrack", "data16", "data32", "addr16",
       "addr32", "rex64", "cs", "ds", "es", "fs", "gs", "ss"});
  return instruction.operands.empty() &&
         std::ranges::find(prefixes, x86_operation(instruction)) != prefixes.end();
}

Flow x86_flow(std::string_view operation) {
  if (operation.starts_with("jmp") || operation.starts_with("ljmp")) return Flow::jump;
  if (operation.starts_with('j') || operation.starts_with("loop") || operation == "xbegin") {
    return Flow::conditional_jump;
  }
  if (operation.starts_with("call") || operation.starts_with("lcall")) return Flow::call;
  for (const std::string_view name : {"ret", "lret", "iret", "sysret"}) {
    if (operation.starts_with(name)) return Flow::ret;
  }
  return Flow::onward;
}

// The distance in "-0x16e(%rip)" or "[rip - 0x16e]".
std::optional<i64> distance_from_rip(std::string_view operands) {
  if (const size_t end = operands.find("(%rip)"); end != std::string_view::npos) {
    const std::string_view before = operands.substr(0, end);
    // After a segment, as in "%gs:0x10(%rip)", it is no number, and rightly no address.
    const std::string_view number = before.substr(before.find_last_of(" *") + 1);
    return number.empty() ? 0 : parse_displacement(number);
  }
  const size_t start = operands.find("[rip");
  if (start == std::string_view::npos || (start > 0 && operands[start - 1] == ':')) return {};
  std::string_view sum = operands.substr(start + 4);
  sum = sum.substr(0, sum.find(']'));
  if (sum.size() < 3) return 0;
  const std::optional<i64> size = parse_displacement(sum.substr(3));
  return size && sum[1] == '-' ? -*size : size;
}

// The address in an operand such as "0x804c010" or "dword ptr [0x804c010]".
std::optional<i64> absolute_operand(std::string_view operand, bool att) {
  if (att) return parse_displacement(operand);
  const size_t start = operand.find(" [");
  if (start == std::string_view::npos) return std::nullopt;
  return parse_displacement(operand.substr(start + 2, operand.size() - start - 3));
}

void find_x86_data(Instruction& instruction) {
  if (const std::optional<i64> distance = distance_from_rip(instruction.operands)) {
    instruction.data = instruction.end() + static_cast<u64>(*distance);
    return;
  }
  const bool att = instruction.operands.find_first_of("%$") != std::string::npos;
  for (const std::string_view operand : {first_operand(instruction), last_operand(instruction)}) {
    if (const std::optional<i64> address = absolute_operand(operand, att)) {
      instruction.data = ElfAddress(static_cast<u64>(*address));
    }
  }
}

void interpret_x86(std::span<Instruction> instructions) {
  for (Instruction& instruction : instructions) {
    instruction.flow = x86_flow(x86_operation(instruction));
    const bool is_far = first_operand(instruction).size() != instruction.operands.size();
    if ((instruction.is_jump() || instruction.flow == Flow::call) && !is_far) {
      take_target(instruction, instruction.end());
    }
    find_x86_data(instruction);
  }
}

void interpret_x86_32(std::span<Instruction> instructions) {
  interpret_x86(instructions);
  for (Instruction& instruction : instructions) {
    if (instruction.target) instruction.target->value &= UINT32_MAX;
    if (instruction.data) instruction.data->value &= UINT32_MAX;
  }
}

}  // namespace

Dialect x86_dialect(Architecture architecture) {
  const bool wide = architecture == Architecture::x86_64;
  return {.triple = wide ? "x86_64-linux-gnu" : "i386-linux-gnu",
          .features = [](int) { return std::string(); },
          .backend = "X86",
          .smallest_instruction = 1,
          .is_prefix = is_x86_prefix,
          .interpret = wide ? interpret_x86 : interpret_x86_32};
}

}  // namespace hotline::isa
