#pragma once

#include <optional>
#include <string>

#include "base/address.h"

namespace hotline::isa {

// Where execution goes after an instruction.
enum class Flow : u8 { onward, jump, conditional_jump, call, ret };

struct Instruction {
  ElfAddress address;
  u32 size = 0;
  Flow flow = Flow::onward;
  std::string mnemonic;  // With its prefixes: "lock cmpxchgl". Undecodable bytes are a ".byte".
  std::string operands;  // Without the target, which would be the last.
  // Where a direct jump or call goes.
  std::optional<ElfAddress> target;
  // A fixed address that it reads, writes or computes.
  std::optional<ElfAddress> data;

  ElfAddress end() const { return address + size; }
  bool is_jump() const { return flow == Flow::jump || flow == Flow::conditional_jump; }
};

}  // namespace hotline::isa
