#include "isa/operation.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <Zydis/Zydis.h>

namespace hotline::isa {
namespace {

constexpr u8 lock_prefix = 0xf0;

Latency latency_by_name(std::string_view name) {
  const auto has_any = [name](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
  };
  if (has_any({"rsqrt"})) return Latency::moderate;
  if (has_any({"div",   "sqrt",   "fence",     "gather", "scatter", "pause",   "cpuid",
               "rdtsc", "rdrand", "rdseed",    "sysc",   "sysen",   "clflush", "clwb",
               "xsave", "xrstor", "fsin",      "fcos",   "fptan",   "fpatan",  "fprem",
               "fyl2x", "f2xm1",  "serialize", "rdmsr",  "wrmsr"})) {
    return Latency::slow;
  }
  const bool is_float = name.size() > 4 && (name.ends_with("ss") || name.ends_with("sd") ||
                                            name.ends_with("ps") || name.ends_with("pd"));
  if (is_float && !has_any({"mov", "and", "or", "blend", "shuf", "unpck"}))
    return Latency::moderate;
  return has_any({"mul", "madd", "cvt", "crc32", "popcnt", "zcnt", "pdep", "pext", "aes", "sha"})
             ? Latency::moderate
             : Latency::quick;
}

Latency latency_of_mnemonic(ZydisMnemonic mnemonic) {
  static const auto table = [] {
    std::array<Latency, ZYDIS_MNEMONIC_MAX_VALUE + 1> latencies{};
    for (size_t number = 0; number < latencies.size(); ++number) {
      latencies[number] =
          latency_by_name(ZydisMnemonicGetString(static_cast<ZydisMnemonic>(number)));
    }
    return latencies;
  }();
  return table[mnemonic];
}

// The stack and the globals are nearly always in the nearest cache.
Latency latency_of_access(const ZydisDecodedInstruction& decoded) {
  constexpr u8 registers_only = 3;
  constexpr u8 stack_pointer = 4;
  constexpr u8 displacement_only = 5;
  const auto& [modrm, sib] = std::tie(decoded.raw.modrm, decoded.raw.sib);
  const ZydisInstructionCategory category = decoded.meta.category;
  if (category == ZYDIS_CATEGORY_STRINGOP) return Latency::slow;
  if ((decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) == 0 || modrm.mod == registers_only ||
      decoded.mnemonic == ZYDIS_MNEMONIC_LEA || category == ZYDIS_CATEGORY_WIDENOP) {
    return Latency::quick;
  }
  const auto is_lock = [](const auto& prefix) { return prefix.value == lock_prefix; };
  if (std::any_of(decoded.raw.prefixes, decoded.raw.prefixes + decoded.raw.prefix_count, is_lock) ||
      decoded.mnemonic == ZYDIS_MNEMONIC_XCHG) {
    return Latency::slow;
  }
  const bool is_global = modrm.mod == 0 && modrm.rm == displacement_only;
  const bool is_on_stack = (decoded.attributes & ZYDIS_ATTRIB_HAS_SIB) != 0 &&
                           sib.base == stack_pointer && sib.index == stack_pointer &&
                           decoded.raw.rex.B == 0 && decoded.raw.rex.X == 0;
  return is_global || is_on_stack ? Latency::moderate : Latency::memory;
}

Flow flow_of_category(ZydisInstructionCategory category) {
  switch (category) {
    case ZYDIS_CATEGORY_COND_BR:
      return Flow::conditional_jump;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return Flow::jump;
    case ZYDIS_CATEGORY_CALL:
      return Flow::call;
    case ZYDIS_CATEGORY_RET:
      return Flow::ret;
    default:
      return Flow::onward;
  }
}

}  // namespace

std::optional<Operation> decode_x86_operation(Architecture mode, Bytes code, ElfAddress address) {
  const bool is_long = mode == Architecture::x86_64;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &decoded))) {
    return std::nullopt;
  }
  const ZydisMnemonic mnemonic = decoded.mnemonic;
  const Flow flow = flow_of_category(decoded.meta.category);
  const bool is_direct = flow != Flow::onward && decoded.raw.imm[0].is_relative != 0;
  return Operation{
      .address = address,
      .displacement = is_direct ? static_cast<i32>(decoded.length + decoded.raw.imm[0].value.s) : 0,
      .length = decoded.length,
      .flow = flow,
      .latency = std::max(latency_of_mnemonic(mnemonic), latency_of_access(decoded)),
      .is_direct = is_direct,
      .is_padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3,
      .is_trap = mnemonic == ZYDIS_MNEMONIC_UD2,
      .compares = mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST};
}

}  // namespace hotline::isa
