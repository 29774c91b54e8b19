// Every A64 instruction is one word, and a few of its bits give its class. The patterns are those
// of the "A64 instruction set encoding" chapter of Arm's manual.

#include <algorithm>
#include <array>

#include "isa/operation.h"

namespace hotline::isa {
namespace {

struct Encoding {
  u32 mask;
  u32 bits;

  bool matches(u32 word) const { return (word & mask) == bits; }
};

struct TransferEncoding : Encoding {
  Flow flow;
  // Where a direct one has its distance, which counts words.
  unsigned lowest_bit = 0;
  unsigned width = 0;
};

constexpr auto transfer_encodings = std::to_array<TransferEncoding>({
    {{0xfc000000, 0x14000000}, Flow::jump, 0, 26},              // b
    {{0xfc000000, 0x94000000}, Flow::call, 0, 26},              // bl
    {{0xff000000, 0x54000000}, Flow::conditional_jump, 5, 19},  // b.cond
    {{0x7e000000, 0x34000000}, Flow::conditional_jump, 5, 19},  // cbz, cbnz
    {{0x7e000000, 0x36000000}, Flow::conditional_jump, 5, 14},  // tbz, tbnz
    {{0xfeff0000, 0xd61f0000}, Flow::jump},                     // br, braa
    {{0xfeff0000, 0xd63f0000}, Flow::call},                     // blr, blraa
    {{0xffff0000, 0xd65f0000}, Flow::ret},                      // ret, retaa
});

struct TimedEncoding : Encoding {
  Latency latency;
};

// The first that matches counts.
constexpr auto timed_encodings = std::to_array<TimedEncoding>({
    {{0x7fe0f800, 0x1ac00800}, Latency::slow},      // udiv, sdiv
    {{0xff20fc00, 0x1e201800}, Latency::slow},      // fdiv
    {{0xff3ffc00, 0x1e21c000}, Latency::slow},      // fsqrt
    {{0xbfa0fc00, 0x2e20fc00}, Latency::slow},      // fdiv of vectors
    {{0xbfbffc00, 0x2ea1f800}, Latency::slow},      // fsqrt of vectors
    {{0xfffff09f, 0xd503309f}, Latency::slow},      // dsb, dmb, isb
    {{0xffe0001f, 0xd4000001}, Latency::slow},      // svc
    {{0x3f000000, 0x08000000}, Latency::slow},      // exclusive and ordered accesses, cas
    {{0x3f200c00, 0x38200000}, Latency::slow},      // ldadd, swp and the other atomics
    {{0x3b000000, 0x18000000}, Latency::moderate},  // loads of literals
    {{0x0a0003e0, 0x080003e0}, Latency::moderate},  // loads and stores at sp
    {{0x0a000000, 0x08000000}, Latency::memory},    // other loads and stores
    {{0x9e000000, 0x84000000}, Latency::memory},    // SVE's loads and stores
    {{0x1f000000, 0x1b000000}, Latency::moderate},  // multiplication
    {{0x0e000000, 0x0e000000}, Latency::moderate},  // floating point and vectors
    {{0x9e000000, 0x04000000}, Latency::moderate},  // the rest of SVE
});

constexpr u32 arm64_nop = 0xd503201f;
constexpr Encoding arm64_brk{0xffe0001f, 0xd4200000};

}  // namespace

std::optional<Operation> decode_arm64_operation(Bytes code, ElfAddress address) {
  if (code.size() < sizeof(u32)) return std::nullopt;
  const u32 word = load<u32>(code.data());
  const auto is_it = [word](const Encoding& encoding) { return encoding.matches(word); };
  Operation operation{.address = address,
                      .length = sizeof word,
                      .is_padding = word == arm64_nop,
                      .is_trap = is_it(arm64_brk)};
  if (const auto* timed = std::ranges::find_if(timed_encodings, is_it);
      timed != timed_encodings.end()) {
    operation.latency = timed->latency;
  }
  const auto* transfer = std::ranges::find_if(transfer_encodings, is_it);
  if (transfer == transfer_encodings.end()) return operation;
  operation.flow = transfer->flow;
  if (transfer->width == 0) return operation;
  const auto at_top = static_cast<i32>(word << (32 - transfer->lowest_bit - transfer->width));
  operation.displacement = (at_top >> (32 - transfer->width)) * operation.length;
  operation.is_direct = true;
  return operation;
}

}  // namespace hotline::isa
