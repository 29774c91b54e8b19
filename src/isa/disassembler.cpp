#include "isa/disassembler.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "isa/dialect.h"
#include "isa/llvm_decoder.h"

namespace hotline::isa {
namespace {

constexpr size_t longest_instruction = 15;
constexpr std::string_view raw_bytes = ".byte";

Dialect dialect_of(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
    case Architecture::x86_32:
      return x86_dialect(architecture);
    case Architecture::arm64:
      return arm64_dialect();
    case Architecture::riscv64:
      return riscv64_dialect();
    default:
      throw Error(fmt::format("cannot disassemble {} code", name_of(architecture)),
                  "annotation covers x86-64, i386, arm64 and riscv64");
  }
}

// LLVM puts tabs around each prefix and after the mnemonic: "\trep\t\tmovsq\t(%rsi), %es:(%rdi)".
void parse_llvm_text(std::string_view text, const Dialect& dialect, Instruction& instruction) {
  text = trim(text.substr(0, text.find(" # ")));
  do {
    if (!instruction.mnemonic.empty()) instruction.mnemonic += ' ';
    instruction.mnemonic += take_word(text);
  } while (!text.empty() && (dialect.is_prefix(instruction) || instruction.mnemonic.back() == '}'));
  instruction.operands = text;
  std::ranges::replace(instruction.operands, '\t', ' ');
}

Instruction decode_instruction(LlvmDecoder& decoder, const Dialect& dialect, Bytes code,
                               ElfAddress address) {
  Instruction instruction{.address = address};
  // LLVM returns some prefixes, such as `lock`, as instructions of their own.
  do {
    const LlvmDecoder::Decoded decoded = decoder.decode_first(code.subspan(instruction.size));
    if (decoded.size == 0) break;
    instruction.size += decoded.size;
    parse_llvm_text(decoded.text, dialect, instruction);
  } while (instruction.size < std::min(code.size(), longest_instruction) &&
           dialect.is_prefix(instruction));

  if (instruction.size == 0) {
    instruction.size = std::min<size_t>(code.size(), dialect.smallest_instruction);
    instruction.mnemonic = raw_bytes;
    instruction.operands = fmt::format("{:#04x}", fmt::join(code.first(instruction.size), ", "));
  }
  return instruction;
}

}  // namespace

std::vector<Instruction> disassemble(Architecture architecture, Bytes code, ElfAddress start,
                                     Syntax syntax) {
  const Dialect dialect = dialect_of(architecture);
  const bool has_choice = std::string_view(dialect.backend) == "X86";
  LlvmDecoder decoder(dialect, has_choice ? syntax : Syntax::att);

  std::vector<Instruction> instructions;
  instructions.reserve(code.size() / 4);
  for (size_t offset = 0; offset < code.size(); offset += instructions.back().size) {
    instructions.push_back(
        decode_instruction(decoder, dialect, code.subspan(offset), start + offset));
  }
  dialect.interpret(instructions);
  return instructions;
}

}  // namespace hotline::isa
