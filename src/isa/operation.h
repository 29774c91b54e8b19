#pragma once

#include <optional>

#include "base/architecture.h"
#include "base/bytes.h"
#include "isa/instruction.h"

namespace hotline::isa {

// How long an instruction can hold up those behind it, on any recent processor.
enum class Latency : u8 {
  quick,     // A cycle: integer arithmetic, moves between registers, pushes and branches.
  moderate,  // A few: multiplication, floating point, and accesses to the stack or to a global.
  memory,    // An access through a pointer, which may miss every cache.
  slow,      // Always many: division, roots, fences, atomics and system calls.
};

// The little about an instruction that tells where a sample came from. It is far cheaper to decode
// than an Instruction, and needs no LLVM.
struct Operation {
  ElfAddress address;
  i32 displacement = 0;  // From `address` to where a direct jump or call goes.
  u8 length = 0;
  Flow flow = Flow::onward;
  Latency latency = Latency::quick;
  bool is_direct : 1 = false;
  bool is_padding : 1 = false;
  bool is_trap : 1 = false;  // Nothing runs after it.
  bool compares : 1 = false;

  std::optional<ElfAddress> target() const {
    return is_direct ? std::optional(address + displacement) : std::nullopt;
  }
};

// Each gives the instruction that `code` starts with, if it is a valid one.
std::optional<Operation> decode_x86_operation(Architecture mode, Bytes code, ElfAddress address);
std::optional<Operation> decode_arm64_operation(Bytes code, ElfAddress address);

}  // namespace hotline::isa
