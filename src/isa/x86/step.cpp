#include "isa/x86/step.h"

#include <algorithm>
#include <array>
#include <span>

#include <Zydis/Zydis.h>

namespace hotline::isa::x86 {
namespace {

using Decoded = ZydisDecodedInstruction;
using DecodedOperand = ZydisDecodedOperand;
using DecodedOperands = std::span<const DecodedOperand>;

constexpr u16 caller_saved =
    1 << rax | 1 << rcx | 1 << rdx | 1 << rsi | 1 << rdi | 1 << r8 | 1 << r9 | 1 << r10 | 1 << r11;

// The general register that `part` is all or some of.
Register enclosing(ZydisRegister part) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return no_register;
  return static_cast<Register>(whole - ZYDIS_REGISTER_RAX);
}

Register register_of(const DecodedOperand& operand, unsigned least_bits = 64) {
  const bool fits = operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.size >= least_bits;
  return fits ? enclosing(operand.reg.value) : no_register;
}

Sum sum_of(const ZydisDecodedOperandMem& memory, const Step& step) {
  if (memory.base == ZYDIS_REGISTER_RIP) {
    const ElfAddress target = step.address + step.length + memory.disp.value;
    return {.displacement = static_cast<i64>(target.value), .in_image = true};
  }
  return {memory.disp.value, memory.scale, enclosing(memory.base), enclosing(memory.index)};
}

bool only_names_memory(const Decoded& decoded) {
  const ZydisInstructionCategory category = decoded.meta.category;
  return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
         category == ZYDIS_CATEGORY_PREFETCH;
}

// Compilers copy any kind of data through vector registers, so a move says nothing.
bool is_floating_scalar(const Decoded& decoded, const DecodedOperand& operand) {
  const ZydisInstructionCategory category = decoded.meta.category;
  return (operand.element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
          operand.element_type == ZYDIS_ELEMENT_TYPE_FLOAT64) &&
         operand.element_count == 1 && category != ZYDIS_CATEGORY_DATAXFER &&
         category != ZYDIS_CATEGORY_BROADCAST &&
         (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0;
}

std::optional<MemoryOperand> memory_of(const Decoded& decoded, DecodedOperands operands,
                                       const Step& step) {
  if (only_names_memory(decoded)) return std::nullopt;
  for (const DecodedOperand& operand : operands) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    const ZydisDecodedOperandMem& memory = operand.mem;
    const bool hidden = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (memory.type == ZYDIS_MEMOP_TYPE_AGEN || (hidden && enclosing(memory.base) == rsp)) continue;
    if (decoded.mnemonic == ZYDIS_MNEMONIC_LEAVE) continue;
    const bool segmented =
        memory.segment == ZYDIS_REGISTER_FS || memory.segment == ZYDIS_REGISTER_GS;
    return MemoryOperand{
        .address = sum_of(memory, step),
        .size = static_cast<u8>(std::min(operand.size / 8, 64)),
        .reads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
        .writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
        .computable = !hidden && !segmented && memory.type == ZYDIS_MEMOP_TYPE_MEM &&
                      decoded.address_width == 64,
        .is_floating = is_floating_scalar(decoded, operand),
    };
  }
  return std::nullopt;
}

std::optional<Sum> result_with_constant(ZydisMnemonic mnemonic, Register target, i64 constant) {
  switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
      return Sum{.displacement = constant};
    case ZYDIS_MNEMONIC_ADD:
      return Sum{.displacement = constant, .base = target};
    case ZYDIS_MNEMONIC_SUB:
      return Sum{.displacement = -constant, .base = target};
    case ZYDIS_MNEMONIC_SHL:
      if (constant < 0 || constant > 30) return std::nullopt;
      return Sum{.scale = 1 << constant, .index = target};
    default:
      return std::nullopt;
  }
}

// The arithmetic that compilers build addresses with, as if it were done on whole registers.
std::optional<Sum> arithmetic_of(const Decoded& decoded, DecodedOperands operands,
                                 const Step& step) {
  const ZydisMnemonic mnemonic = decoded.mnemonic;
  const Register target = register_of(operands[0], 32);
  const DecodedOperand& source = operands[1];
  if (source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    return result_with_constant(mnemonic, target, source.imm.value.s);
  }
  if (mnemonic == ZYDIS_MNEMONIC_INC) return Sum{.displacement = 1, .base = target};
  if (mnemonic == ZYDIS_MNEMONIC_DEC) return Sum{.displacement = -1, .base = target};
  if (mnemonic == ZYDIS_MNEMONIC_NEG) return Sum{.scale = -1, .index = target};
  if (mnemonic == ZYDIS_MNEMONIC_LEA && decoded.address_width == 64) {
    return sum_of(source.mem, step);
  }
  const Register other = register_of(source, 32);
  if (other == no_register) return std::nullopt;
  if (mnemonic == ZYDIS_MNEMONIC_XOR && other == target) return Sum{};
  if (mnemonic == ZYDIS_MNEMONIC_MOV) return Sum{.base = other};
  if (mnemonic == ZYDIS_MNEMONIC_ADD) return Sum{.scale = 1, .base = target, .index = other};
  if (mnemonic == ZYDIS_MNEMONIC_SUB) return Sum{.scale = -1, .base = target, .index = other};
  if (mnemonic == ZYDIS_MNEMONIC_IMUL && operands.size() > 2 &&
      operands[2].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    return Sum{.scale = static_cast<i32>(operands[2].imm.value.s), .index = other};
  }
  return std::nullopt;
}

bool is_high_byte(const DecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value >= ZYDIS_REGISTER_AH &&
         operand.reg.value <= ZYDIS_REGISTER_BH;
}

// Writing 32 bits of a register clears the rest.
void note_result(const Decoded& decoded, DecodedOperands operands, Step& step) {
  const ZydisMnemonic mnemonic = decoded.mnemonic;
  const Register target = register_of(operands[0], 32);
  const DecodedOperand& source = operands[1];
  if (target == no_register || is_high_byte(source)) return;
  const bool is_whole = operands[0].size == 64;
  const bool extends_sign = mnemonic == ZYDIS_MNEMONIC_MOVSX || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
                            mnemonic == ZYDIS_MNEMONIC_CDQE;
  if ((extends_sign && is_whole) || mnemonic == ZYDIS_MNEMONIC_MOVZX ||
      (mnemonic == ZYDIS_MNEMONIC_MOV && step.memory && !is_whole)) {
    step.narrowing = {target, std::nullopt, {static_cast<u8>(source.size / 8), extends_sign}};
    if (!step.memory) step.narrowing->source = Sum{.base = register_of(source, 8)};
    return;
  }
  std::optional<Sum> sum = arithmetic_of(decoded, operands, step);
  if (!sum) return;
  if (!is_whole && (sum->base != no_register || sum->index != no_register || sum->in_image)) {
    step.narrowing = {target, sum, {4}};
    return;
  }
  // That is how code that is not PIE names a global.
  if (!is_whole) sum->displacement = static_cast<u32>(sum->displacement);
  step.result = sum;
  step.target = target;
}

void note_registers(const Decoded& decoded, DecodedOperands operands, Step& step) {
  for (const DecodedOperand& operand : operands) {
    const Register which = register_of(operand, 8);
    if (which != no_register && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      step.changed |= 1 << which;
    }
  }
  if (operands.size() < 2) return;
  note_result(decoded, operands, step);
  if (decoded.mnemonic == ZYDIS_MNEMONIC_ADD && step.memory) {
    step.added_to = register_of(operands[0]);
  }
  if (decoded.mnemonic == ZYDIS_MNEMONIC_IMUL && step.memory &&
      decoded.operand_count_visible == 3) {
    step.multiplied = register_of(operands[0]);
    step.multiplier = static_cast<i32>(operands[2].imm.value.s);
  }
  if (decoded.mnemonic == ZYDIS_MNEMONIC_MOV && step.memory) {
    step.target = register_of(operands[0]);
    step.stored = register_of(operands[1]);
    if (!is_high_byte(operands[1])) step.stored_part = register_of(operands[1], 8);
  }
}

void note_transfer(const Decoded& decoded, Step& step) {
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
      step.transfer = Transfer::branch;
      // Jcc is 7x or 0f 8x. The others, such as loop, do not go by the flags alone.
      if (decoded.opcode >> 4 == 7 || decoded.opcode >> 4 == 8) {
        step.condition = decoded.opcode & 15;
      }
      break;
    case ZYDIS_CATEGORY_UNCOND_BR:
      step.transfer = Transfer::jump;
      break;
    case ZYDIS_CATEGORY_CALL:
      step.transfer = Transfer::call;
      step.changed = caller_saved;
      break;
    case ZYDIS_CATEGORY_SYSCALL:
      step.changed |= 1 << rax;
      return;
    default:
      if (decoded.meta.category == ZYDIS_CATEGORY_RET || decoded.mnemonic == ZYDIS_MNEMONIC_UD2) {
        step.transfer = Transfer::leave;
      }
      return;
  }
  if (decoded.raw.imm[0].is_relative != 0) {
    step.destination = step.address + step.length + decoded.raw.imm[0].value.u;
  }
}

void note_stack_use(const Decoded& decoded, DecodedOperands operands, Step& step) {
  const bool is_whole_word = decoded.operand_width == 64;
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFQ:
      step.stack_use = is_whole_word ? StackUse::push : StackUse::other;
      step.stacked =
          decoded.mnemonic == ZYDIS_MNEMONIC_PUSH ? register_of(operands[0]) : no_register;
      break;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFQ:
      step.stack_use = is_whole_word ? StackUse::pop : StackUse::other;
      step.stacked =
          decoded.mnemonic == ZYDIS_MNEMONIC_POP ? register_of(operands[0]) : no_register;
      break;
    case ZYDIS_MNEMONIC_LEAVE:
      step.stack_use = StackUse::leave;
      break;
    case ZYDIS_MNEMONIC_RET:
      step.stack_use = decoded.opcode == 0xc3 ? StackUse::ret : StackUse::other;
      break;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
      step.stack_use = StackUse::trap;
      break;
    default:
      break;
  }
}

}  // namespace

std::optional<Step> decode_step(Bytes code, ElfAddress address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Decoded decoded;
  std::array<DecodedOperand, ZYDIS_MAX_OPERAND_COUNT> storage;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, storage.data()))) {
    return std::nullopt;
  }
  const DecodedOperands operands(storage.data(), decoded.operand_count);
  Step step{.address = address, .length = decoded.length};
  step.memory = memory_of(decoded, operands, step);
  note_registers(decoded, operands, step);
  note_transfer(decoded, step);
  note_stack_use(decoded, operands, step);
  return step;
}

bool condition_holds(u8 condition, u64 flags) {
  const auto flag = [flags](unsigned bit) { return (flags >> bit & 1) != 0; };
  const bool carry = flag(0);
  const bool parity = flag(2);
  const bool zero = flag(6);
  const bool sign = flag(7);
  const bool overflow = flag(11);
  const bool less = sign != overflow;
  // Conditions come in pairs, and the lowest bit negates.
  const std::array holds{overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
  return holds[condition >> 1 & 7] != ((condition & 1) != 0);
}

}  // namespace hotline::isa::x86
