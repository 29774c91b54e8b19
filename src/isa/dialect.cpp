#include "isa/dialect.h"

#include <algorithm>
#include <vector>

#include "base/string_tools.h"

namespace hotline::isa {
namespace {

constexpr std::string_view operand_separator = ", ";

std::vector<ElfAddress> sorted_targets(std::span<const Instruction> instructions) {
  std::vector<ElfAddress> targets;
  for (const Instruction& instruction : instructions) {
    if (instruction.target) targets.push_back(*instruction.target);
  }
  std::ranges::sort(targets);
  return targets;
}

}  // namespace

std::optional<i64> parse_displacement(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::optional<u64> size =
      text.starts_with("0x") ? parse_hex(text) : parse_number<u64>(text);
  if (!size) return std::nullopt;
  return static_cast<i64>(negative ? -*size : *size);
}

std::string_view first_operand(const Instruction& instruction) {
  const std::string_view operands = instruction.operands;
  return operands.substr(0, operands.find(operand_separator));
}

std::string_view last_operand(const Instruction& instruction) {
  const std::string_view operands = instruction.operands;
  const size_t separator = operands.rfind(operand_separator);
  if (separator == std::string_view::npos) return operands;
  return operands.substr(separator + operand_separator.size());
}

void take_target(Instruction& instruction, ElfAddress origin) {
  const std::optional<i64> displacement = parse_displacement(last_operand(instruction));
  if (!displacement) return;
  instruction.target = origin + static_cast<u64>(*displacement);
  const size_t separator = instruction.operands.rfind(operand_separator);
  instruction.operands.resize(separator == std::string::npos ? 0 : separator);
}

void join_split_addresses(std::span<Instruction> instructions, const SplitAddress& rules) {
  constexpr size_t reach = 16;
  const std::vector<ElfAddress> entries = sorted_targets(instructions);
  for (size_t first = 0; first < instructions.size(); ++first) {
    const std::optional<ElfAddress> upper = rules.upper_part(instructions[first]);
    if (!upper) continue;
    const std::string_view base = first_operand(instructions[first]);
    const size_t end = std::min(instructions.size(), first + reach);
    for (Instruction& later : instructions.subspan(first + 1, end - first - 1)) {
      if (std::ranges::binary_search(entries, later.address)) break;
      if (const std::optional<i64> lower = rules.lower_part(later, base)) {
        (later.flow == Flow::onward ? later.data : later.target) =
            *upper + static_cast<u64>(*lower);
      }
      if (later.flow != Flow::onward || rules.mentions(later, base)) break;
    }
  }
}

}  // namespace hotline::isa
