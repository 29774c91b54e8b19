#pragma once

#include <array>
#include <bit>

#include "base/hash.h"
#include "binary/module.h"
#include "records/record.h"

namespace hotline::profile {

// A place in a stack, as counted: unnamed, and the same in every process that runs this code.
// With no padding, it is copied and hashed as two words.
struct Frame {
  FileOffset offset;
  binary::ModuleId module{};
  records::CpuMode mode = records::CpuMode::unknown;
  // The offset is where a call will return to, not where a thread was interrupted.
  bool is_return = false;
  // The trampoline that a signal handler returns to.
  bool is_signal = false;
  // Native code that a runtime's own frames stand for: see woven_stacks.h.
  bool is_machinery = false;

  // The same as by its members, but as two words. The processor stalls at reading a word that has
  // just been written in bytes.
  static Frame at(binary::Location place, records::CpuMode mode, bool is_return = false,
                  bool is_signal = false) {
    static_assert(std::endian::native == std::endian::little);
    const u64 rest = static_cast<u64>(place.module) | static_cast<u64>(mode) << 32 |
                     u64{is_return} << 40 | u64{is_signal} << 48;
    return std::bit_cast<Frame>(std::array{place.offset.value, rest});
  }

  // A byte of the instruction that the frame is in. A return address is already in the next one,
  // which may belong to another line, or after a call that never returns, to another function.
  FileOffset code_offset() const { return offset - (is_return ? 1 : 0); }

  bool operator==(const Frame&) const = default;
  friend size_t hash_value(const Frame& frame) { return hash_of(frame.module, frame.offset.value); }
};

}  // namespace hotline::profile
